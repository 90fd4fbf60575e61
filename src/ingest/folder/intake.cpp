#include "ingest/folder/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/calendar.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/uuid.h"
#include "ingest/column_set.h"
#include "ingest/folder/new_rows.h"
#include "ingest/folder/retyping.h"
#include "lake/layout.h"
#include "lake/taken_rows.h"
#include "plan/binder.h"

namespace mlv::ingest {
namespace {

/// JSON has no header, so a file has the columns in which it has values.
std::vector<ColumnsOfFile> FindColumnsWithValues(lake::Lake& lake, const plan::TablePtr& rows) {
  const plan::PlanPtr scan = plan::MakeScan(rows);
  plan::Expressions counts;
  for (const plan::Column& column : scan->columns)
    counts.push_back(plan::MakeAggregateCall("count", {plan::MakeReference(column)}));
  const plan::PlanPtr by_file = plan::MakeAggregate(scan, {plan::MakeReference(scan->columns.back())}, counts);
  std::vector<ColumnsOfFile> files;
  for (const Row& row : lake.engine().Collect({.plan = by_file})) {
    ColumnsOfFile& file = files.emplace_back(row[0].text());
    for (size_t index = 0; index < counts.size(); ++index) {
      if (row[index + 1].integer() > 0) file.keys.insert(NameKey(scan->columns[index].name));
    }
  }
  std::ranges::sort(files, {}, &ColumnsOfFile::file);
  return files;
}

std::set<std::string> SideFilesOf(const storage::Place& view, const std::optional<lake::Taken>& taken) {
  if (!taken) return {};
  std::set<std::string> names = lake::NamesOf(taken->files);
  names.insert({taken->list, lake::ManifestFile(view, *taken).name()});
  return names;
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
  if (change.before) manifest_ = {.taken = change.before->taken, .untyped = change.before->untyped};
  lake::Taken& taken = manifest_.taken;
  const std::vector<lake::SideFile> old_files = taken.files;
  if (change.rereads && change.kept.empty()) taken.files.clear();
  const plan::TablePtr removed = RemoveRowsOf(change);
  std::vector<lake::SideFile> added;
  if (!change.before || !change.to_take.empty() || change.has_new_options) added = ReadFiles(change);
  MergeSmallFiles();
  Append(taken.files, added);
  WriteList(change);
  DeleteIntermediateFiles();
  const lake::SideTable all = table();
  rows_ = all.Read(taken.files);
  if (change.rereads || !HaveSameColumns(taken.schema, change.before.value().taken.schema)) return;
  change_ = {.before = all.Read(old_files), .added = added.empty() ? nullptr : all.Read(added), .removed = removed};
}

std::vector<lake::SideFile> Intake::ReadFiles(const FolderChange& change) {
  NewRows rows = InspectNewRows(*lake_, change);
  lake::Taken& taken = manifest_.taken;
  taken.schema = rows.schema;
  taken.habits = rows.input.habits;
  notes_ = rows.input.notes;
  if (change.before) {
    if (const plan::PlanPtr converted = ConvertTakenRows(*lake_, change, taken.files, rows.schema, rows.untyped_before))
      taken.files = Write(converted);
  }
  std::vector<lake::SideFile> added = Write(rows.input.rows);
  ForEachInParallel(change.to_take.size(), change.to_take.empty() ? 1 : change.to_take[0].place.parallelism(),
                    [&](size_t index) { RequireUnchanged(change.to_take[index]); });
  CompareColumns(change, std::move(rows.file_columns), added);
  NoteTypes(change, rows.untyped_before, added);
  return added;
}

void Intake::CompareColumns(const FolderChange& change, std::vector<ColumnsOfFile> files,
                            const std::vector<lake::SideFile>& added) {
  const ReadOptions& options = change.settings.options;
  if (options.format == engine::FileFormat::kJson && !added.empty())
    files = FindColumnsWithValues(*lake_, table().Read(added));
  Schema columns = lake::ColumnsOfFiles(manifest_.taken);
  std::erase_if(columns,
                [&](const Field& column) { return EqualsIgnoreCase(column.name, options.corrupt_record_column); });
  warnings_ = DescribeLackingColumns(files, columns);
  possible_renames_ = FindPossibleRenames(files, columns, change.before ? change.before->taken.schema : Schema());
}

void Intake::NoteTypes(const FolderChange& change, const PartPaths& untyped_before,
                       const std::vector<lake::SideFile>& added) {
  const lake::Taken& taken = manifest_.taken;
  const Schema old = change.before ? change.before->taken.schema : Schema();
  const PartPaths old_text = InferredText(old, change.settings);
  // Only a part without earlier values can be without any now, so the earlier rows need not be read.
  PartPaths open = InferredText(taken.schema, change.settings);
  if (change.inference != Inference::kAll) {
    std::erase_if(open,
                  [&](const std::string& part) { return old_text.contains(part) && !untyped_before.contains(part); });
  }
  manifest_.untyped = FindUntyped(*lake_, table().Read(added), open);
  const bool has_new_types = !HaveSameColumns(old, taken.schema) || open != *manifest_.untyped;
  sets_types_ = change.inference == Inference::kAll || (change.inference == Inference::kNone && has_new_types);

  for (const Field& column : old) {
    const bool was_open =
        ReplaceParts(column, change.finishes_file ? old_text : untyped_before, TypeId::kNull) != column.type;
    if (was_open) provisional_columns_.push_back(column);
  }
}

plan::TablePtr Intake::RemoveRowsOf(const FolderChange& change) {
  const std::vector<std::string>& paths = change.to_remove;
  if (paths.empty() || manifest_.taken.files.empty()) return nullptr;
  std::vector<Row> values;
  values.reserve(paths.size());
  for (const std::string& path : paths) values.push_back({Value(path)});
  const plan::PlanPtr doomed = plan::MakeValues({{.name = "path", .type = TypeId::kString}}, values);
  const auto by_path = [&](plan::JoinKind kind, const plan::TablePtr& rows) {
    const plan::PlanPtr scan = plan::MakeScan(rows);
    const plan::Column& path = scan->columns[manifest_.taken.schema.size() - 1];
    return plan::MakeJoin(kind, scan, doomed, plan::MakeCall("=", plan::MakeReferences({path, doomed->columns[0]})));
  };
  const plan::PlanPtr found =
      by_path(plan::JoinKind::kSemi, table().Read(manifest_.taken.files, engine::RowAddress::kInclude));
  const plan::PlanPtr positions =
      plan::MakeDistinct(plan::MakeSelection(found, {found->columns[manifest_.taken.schema.size()]}));
  std::vector<lake::SideFile> touched;
  for (const Row& row : lake_->engine().Collect({.plan = positions}))
    touched.push_back(manifest_.taken.files.at(static_cast<size_t>(row[0].integer())));
  if (touched.empty()) return nullptr;

  const std::set<std::string> names = lake::NamesOf(touched);
  std::erase_if(manifest_.taken.files, [&](const lake::SideFile& file) { return names.contains(file.name); });
  Append(manifest_.taken.files, Write(by_path(plan::JoinKind::kAnti, table().Read(touched))));
  if (change.rereads) return nullptr;
  return lake_->engine().Hold({.plan = by_path(plan::JoinKind::kSemi, table().Read(touched))});
}

void Intake::MergeSmallFiles() {
  constexpr int64_t kSmallBytes = int64_t{4} << 20U;
  constexpr size_t kMostSmallFiles = 32;
  const auto is_small = [](const lake::SideFile& file) { return file.size < kSmallBytes; };
  std::vector<lake::SideFile> small;
  std::ranges::copy_if(manifest_.taken.files, std::back_inserter(small), is_small);
  if (small.size() < kMostSmallFiles) return;
  std::erase_if(manifest_.taken.files, is_small);
  Append(manifest_.taken.files, Write(plan::MakeScan(table().Read(small))));
}

void Intake::WriteList(const FolderChange& change) {
  std::set<std::string> typing_files;
  for (const lake::TakenFile& earlier : change.before ? change.before->files : std::vector<lake::TakenFile>()) {
    // Once the types have been inferred again, a file that goes on growing does not cause that a second time.
    if (earlier.sets_types && !change.finishes_file) typing_files.insert(earlier.path);
  }
  manifest_.files = change.kept;
  for (const FoundFile& file : change.to_take) {
    lake::TakenFile& entry = manifest_.files.emplace_back(change.hashes->EntryFor(file));
    entry.is_held = change.holds_rows;
    entry.sets_types = sets_types_ || typing_files.contains(entry.path);
  }
  std::ranges::sort(manifest_.files, {}, &lake::TakenFile::path);
  manifest_.reading = change.settings.reading;
  manifest_.passed_over = change.passed_over;
  manifest_.taken.list = fmt::format("files-{}.json", NewUuid());
  own_files_.push_back(lake::FolderOfTaken(view_).Child(manifest_.taken.list));
  own_files_.back().Replace(lake::EncodeTakenFiles(manifest_.files));
  own_files_.push_back(lake::ManifestFile(view_, manifest_.taken));
  lake::WriteManifest(view_, manifest_);
}

// Rows that no manifest names would keep a later recovery from being sure.
void Intake::DeleteIntermediateFiles() {
  const std::set<std::string> needed = SideFilesOf(view_, manifest_.taken);
  const auto is_intermediate = [&](const storage::Place& file) { return !needed.contains(file.name()); };
  for (const storage::Place& file : own_files_) {
    if (is_intermediate(file)) file.Delete();
  }
  std::erase_if(own_files_, is_intermediate);
}

lake::SideTable Intake::table() const { return lake::TableOfTaken(*lake_, view_, manifest_.taken.schema); }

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
  const storage::Place folder = lake::FolderOfTaken(view);
  if (folder.IsLink()) return;
  std::set<std::string> needed = SideFilesOf(view, after);
  needed.insert(FileHashes::kCacheName);
  const std::set<std::string> superseded = SideFilesOf(view, before);
  // However long this process has paused, the files of later refreshes are younger than this one's list.
  const std::optional<storage::FileStatus> list = after ? folder.Child(after->list).Stat() : std::nullopt;
  const auto is_abandoned = [&](const storage::Place& file) {
    const std::optional<storage::FileStatus> status = list ? file.Stat() : std::nullopt;
    return status && status->modified_micros < list->modified_micros - kMicrosPerHour;
  };
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder || needed.contains(entry.name)) continue;
    if (superseded.contains(entry.name) || is_abandoned(folder.Child(entry.name))) folder.Child(entry.name).Delete();
  }
}

}  // namespace mlv::ingest
