#include "ingest/folder/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "ingest/column_set.h"
#include "ingest/input.h"
#include "lake/columns.h"
#include "lake/layout.h"
#include "lake/taken_rows.h"
#include "plan/binder.h"

namespace mlv::ingest {
namespace {

InputRequest RequestFor(const FolderChange& change) {
  const FolderSettings& settings = change.settings;
  InputRequest request{.options = settings.options,
                       .declared = settings.declared,
                       .columns = settings.modes.schema == SchemaMode::kFixed ? ColumnRule::kSame : ColumnRule::kGrow,
                       .path_column = lake::kFilePathColumn};
  const std::vector<std::string> paths = change.hashes->LocalPaths(change.to_take);
  for (size_t index = 0; index < paths.size(); ++index)
    request.files.push_back({.path = paths[index], .label = change.to_take[index].path});
  if (change.before) {
    request.known.assign(change.before->schema.begin(), change.before->schema.end() - 1);
    request.habits = change.before->habits;
  }
  return request;
}

void RequireSomeColumns(const FolderChange& change) {
  if (!change.to_take.empty() || !change.settings.declared.empty()) return;
  throw Error({.code = ErrorCode::kPathNotFound,
               .message = fmt::format("{} has no file of the view's format, so its columns are not known",
                                      change.settings.location),
               .hint = "Put a file there first, or declare the columns after the view's name: (id INT, name STRING)."});
}

/// Where all columns are declared, their order must not depend on which file came first.
plan::PlanPtr InDeclaredOrder(const plan::PlanPtr& rows, const Schema& declared) {
  plan::Columns columns;
  for (const Field& field : declared) {
    const auto found = std::ranges::find(rows->columns, NameKey(field.name),
                                         [](const plan::Column& column) { return NameKey(column.name); });
    if (found != rows->columns.end()) columns.push_back(*found);
  }
  columns.push_back(rows->columns.back());
  return columns.size() == rows->columns.size() ? plan::MakeSelection(rows, std::move(columns)) : rows;
}

/// `wider`, but with DATE wherever `old` has it.
Schema WithOldDates(Schema wider, const Schema& old) {
  for (Field& field : wider) {
    const std::optional<size_t> index = FindField(old, field.name);
    if (!index) continue;
    const DataType& type = old[*index].type;
    if (type.Is(TypeId::kDate)) field.type = type;
    if (type.IsNested()) field.type = field.type.WithFields(WithOldDates(field.type.fields(), type.fields()));
  }
  return wider;
}

void RequireUnchanged(const FoundFile& file) {
  if (file.place.Stat() == file.status) return;
  throw Error(
      {.code = ErrorCode::kInvalidFile,
       .message = file.path + " changed while it was being read",
       .hint = "Refresh again once it is complete. A file is passed over while its name starts with _ or a dot."});
}

}  // namespace

Intake::Intake(lake::Lake& lake, const FolderChange& change)
    : lake_(&lake), view_(change.view), files_read_(std::ssize(change.to_take)) {
  try {
    Take(change);
  } catch (...) {
    DeleteOwnFiles();
    throw;
  }
}

Intake::~Intake() { DeleteOwnFiles(); }

void Intake::HandOver(lake::StagedCommit& commit) {
  for (storage::Place& file : std::exchange(own_files_, {})) commit.Own(std::move(file));
}

void Intake::Take(const FolderChange& change) {
  if (change.before) taken_ = *change.before;
  if (change.rereads) taken_.files.clear();
  const std::vector<lake::SideFile> old_files = taken_.files;
  const std::vector<lake::SideFile> added = ReadFiles(change);
  if (!change.rereads) WidenDates(change.before.value().schema, change.settings.options);
  const plan::TablePtr removed = RemoveRowsOf(change.to_remove);
  MergeSmallFiles();
  Append(taken_.files, added);
  WriteList(change);
  const lake::SideTable all = table();
  rows_ = all.Read(taken_.files);
  if (change.rereads || !HaveSameColumns(taken_.schema, change.before.value().schema)) return;
  change_ = {.before = all.Read(old_files), .added = added.empty() ? nullptr : all.Read(added), .removed = removed};
}

std::vector<lake::SideFile> Intake::ReadFiles(const FolderChange& change) {
  if (change.to_take.empty() && change.before) return {};
  RequireSomeColumns(change);
  const InputRequest request = RequestFor(change);
  for (const FoundFile& file : change.to_take) change.hashes->Of(file);
  const Input input = InspectInput(lake_->database(), request);
  const plan::PlanPtr rows = change.before ? input.rows : InDeclaredOrder(input.rows, change.settings.declared);
  taken_.schema = lake::StorableColumns(plan::SchemaOf(*rows));
  taken_.habits = input.habits;
  notes_ = input.notes;
  std::vector<lake::SideFile> files = Write(lake::ConvertColumns(rows, taken_.schema));
  ForEachInParallel(change.to_take.size(), change.to_take.empty() ? 1 : change.to_take[0].place.parallelism(),
                    [&](size_t index) { RequireUnchanged(change.to_take[index]); });
  return files;
}

// Left to the reader of the side files, a day would start in UTC, and not in the zone of the times beside it.
void Intake::WidenDates(const Schema& old, const ReadOptions& options) {
  const Schema stored = WithOldDates(taken_.schema, old);
  if (taken_.files.empty() || options.format == engine::FileFormat::kParquet || HaveSameColumns(stored, taken_.schema))
    return;
  const plan::PlanPtr rows = plan::MakeScan(lake::TableOfTaken(*lake_, view_, stored).Read(taken_.files));
  plan::Expressions values = plan::MakeReferences(rows->columns);
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = plan::MakeCast(values[index], taken_.schema[index].type, CastMode::kLegacy, options.time_zone);
  taken_.files = Write(plan::MakeProject(rows, std::move(values), FieldNames(taken_.schema)));
}

plan::TablePtr Intake::RemoveRowsOf(const std::vector<std::string>& paths) {
  if (paths.empty() || taken_.files.empty()) return nullptr;
  std::vector<Row> values;
  values.reserve(paths.size());
  for (const std::string& path : paths) values.push_back({Value(path)});
  const plan::PlanPtr doomed = plan::MakeValues({{.name = "path", .type = TypeId::kString}}, values);
  const auto by_path = [&](plan::JoinKind kind, const plan::TablePtr& rows) {
    const plan::PlanPtr scan = plan::MakeScan(rows);
    const plan::Column& path = scan->columns[taken_.schema.size() - 1];
    return plan::MakeJoin(kind, scan, doomed, plan::MakeCall("=", plan::MakeReferences({path, doomed->columns[0]})));
  };
  const plan::PlanPtr found = by_path(plan::JoinKind::kSemi, table().Read(taken_.files, engine::RowAddress::kInclude));
  const plan::PlanPtr positions =
      plan::MakeDistinct(plan::MakeSelection(found, {found->columns[taken_.schema.size()]}));
  std::vector<lake::SideFile> touched;
  for (const Row& row : lake_->engine().Collect({.plan = positions}))
    touched.push_back(taken_.files.at(static_cast<size_t>(row[0].integer())));
  if (touched.empty()) return nullptr;

  const std::set<std::string> names = lake::NamesOf(touched);
  std::erase_if(taken_.files, [&](const lake::SideFile& file) { return names.contains(file.name); });
  Append(taken_.files, Write(by_path(plan::JoinKind::kAnti, table().Read(touched))));
  return lake_->engine().Hold({.plan = by_path(plan::JoinKind::kSemi, table().Read(touched))});
}

void Intake::MergeSmallFiles() {
  constexpr int64_t kSmallBytes = int64_t{4} << 20U;
  constexpr size_t kMostSmallFiles = 32;
  const auto is_small = [](const lake::SideFile& file) { return file.size < kSmallBytes; };
  std::vector<lake::SideFile> small;
  std::ranges::copy_if(taken_.files, std::back_inserter(small), is_small);
  if (small.size() < kMostSmallFiles) return;
  std::erase_if(taken_.files, is_small);
  Append(taken_.files, Write(plan::MakeScan(table().Read(small))));
}

void Intake::WriteList(const FolderChange& change) {
  std::vector<lake::ListedFile> files = change.kept;
  for (const FoundFile& file : change.to_take)
    files.push_back({.path = file.path, .size = file.status.size, .hash = change.hashes->Of(file)});
  taken_.list = fmt::format("files-{}.json", NewUuid());
  own_files_.push_back(lake::FolderOfTaken(view_).Child(taken_.list));
  own_files_.back().Replace(lake::EncodeFileList(files));
}

lake::SideTable Intake::table() const { return lake::TableOfTaken(*lake_, view_, taken_.schema); }

std::vector<lake::SideFile> Intake::Write(const plan::PlanPtr& rows) {
  std::vector<lake::SideFile> files = table().Write({.plan = rows}, lake_->engine());
  for (const lake::SideFile& file : files) own_files_.push_back(lake::FolderOfTaken(view_).Child(file.name));
  return files;
}

void Intake::DeleteOwnFiles() noexcept {
  try {
    for (const storage::Place& file : own_files_) file.Delete();
    if (!lake::HasLog(view_)) lake::DeleteIfNoFiles(view_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no record names these files, so they do no harm
  }
}

void DeleteOldTaken(const storage::Place& view, const std::optional<lake::Taken>& before,
                    const std::optional<lake::Taken>& after) {
  std::set<std::string> needed{FileHashes::kCacheName};
  std::set<std::string> superseded;
  for (const auto& [taken, names] : {std::pair(&before, &superseded), std::pair(&after, &needed)}) {
    if (!*taken) continue;
    names->merge(lake::NamesOf((*taken)->files));
    names->insert((*taken)->list);
  }
  lake::DeleteSideFiles(lake::FolderOfTaken(view), needed, superseded);
}

}  // namespace mlv::ingest
