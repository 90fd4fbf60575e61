#include "ingest/folder/ingestion.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/calendar.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/uuid.h"
#include "engine/engine.h"
#include "formats/column_set.h"
#include "ingest/folder/new_rows.h"
#include "ingest/folder/retyping.h"
#include "lake/layout.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"
#include "state/clean_up.h"
#include "state/ingested_rows.h"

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
      if (row[index + 1].integer() > 0) file.keys.insert(formats::NameKey(scan->columns[index].name));
    }
  }
  std::ranges::sort(files, {}, &ColumnsOfFile::file);
  return files;
}

}  // namespace

Ingestion::Ingestion(lake::Lake& lake, const FolderChange& change)
    : lake_(&lake), view_(change.view), files_read_(std::ssize(change.to_take)) {
  try {
    Take(change);
  } catch (...) {
    DeleteOwnFiles();
    throw;
  }
}

Ingestion::~Ingestion() { DeleteOwnFiles(); }

void Ingestion::HandOver(write::StagedCommit& commit) {
  for (storage::Place& file : std::exchange(own_files_, {})) commit.Own(std::move(file));
}

void Ingestion::Take(const FolderChange& change) {
  if (change.before) manifest_ = {.ingested = change.before->ingested, .untyped = change.before->untyped};
  lake::IngestedRows& ingested = manifest_.ingested;
  const std::vector<lake::StateFile> old_files = ingested.files;
  if (change.rereads && change.kept.empty()) ingested.files.clear();
  const plan::TablePtr removed = RemoveRowsOf(change);
  std::vector<lake::StateFile> added;
  if (!change.before || !change.to_take.empty() || change.has_new_options) added = ReadFiles(change);
  if (!ingested.files.empty()) ingested.files = table().Merge(ingested.files, lake_->engine(), owner());
  Append(ingested.files, added);
  WriteList(change);
  DeleteIntermediateFiles();
  const state::Store all = table();
  rows_ = all.Read(ingested.files);
  if (change.rereads || !HaveSameColumns(ingested.schema, change.before.value().ingested.schema)) return;
  change_ = {.before = all.Read(old_files), .added = added.empty() ? nullptr : all.Read(added), .removed = removed};
}

std::vector<lake::StateFile> Ingestion::ReadFiles(const FolderChange& change) {
  NewRows rows = InspectNewRows(*lake_, change);
  lake::IngestedRows& ingested = manifest_.ingested;
  ingested.schema = rows.schema;
  ingested.conventions = rows.input.conventions;
  notes_ = rows.input.notes;
  if (change.before) {
    if (const plan::PlanPtr converted =
            ConvertIngestedRows(*lake_, change, ingested.files, rows.schema, rows.untyped_before))
      ingested.files = Write(converted);
  }
  std::vector<lake::StateFile> added = Write(rows.input.rows);
  ForEachInParallel(change.to_take.size(), change.to_take.empty() ? 1 : change.to_take[0].place.parallelism(),
                    [&](size_t index) { RequireUnchanged(change.to_take[index]); });
  CompareColumns(change, std::move(rows.file_columns), added);
  NoteTypes(change, rows.untyped_before, added);
  return added;
}

void Ingestion::CompareColumns(const FolderChange& change, std::vector<ColumnsOfFile> files,
                               const std::vector<lake::StateFile>& added) {
  const formats::ReadOptions& options = change.settings.options;
  if (options.format == engine::FileFormat::kJson && !added.empty())
    files = FindColumnsWithValues(*lake_, table().Read(added));
  Schema columns = state::ColumnsOfFiles(manifest_.ingested);
  std::erase_if(columns,
                [&](const Field& column) { return EqualsIgnoreCase(column.name, options.corrupt_record_column); });
  warnings_ = DescribeLackingColumns(files, columns);
  possible_renames_ = FindPossibleRenames(files, columns, change.before ? change.before->ingested.schema : Schema());
}

void Ingestion::NoteTypes(const FolderChange& change, const PartPaths& untyped_before,
                          const std::vector<lake::StateFile>& added) {
  const lake::IngestedRows& ingested = manifest_.ingested;
  const Schema old = change.before ? change.before->ingested.schema : Schema();
  const PartPaths old_text = InferredText(old, change.settings);
  // Only a part without earlier values can be without any now, so the earlier rows need not be read.
  PartPaths open = InferredText(ingested.schema, change.settings);
  if (change.inference != Inference::kAll) {
    std::erase_if(open,
                  [&](const std::string& part) { return old_text.contains(part) && !untyped_before.contains(part); });
  }
  manifest_.untyped = FindUntyped(*lake_, table().Read(added), open);
  const bool has_new_types = !HaveSameColumns(old, ingested.schema) || open != *manifest_.untyped;
  sets_types_ = change.inference == Inference::kAll || (change.inference == Inference::kNone && has_new_types);

  for (const Field& column : old) {
    const bool was_open =
        ReplaceParts(column, change.finishes_file ? old_text : untyped_before, TypeId::kNull) != column.type;
    if (was_open) provisional_columns_.push_back(column);
  }
}

plan::TablePtr Ingestion::RemoveRowsOf(const FolderChange& change) {
  const std::vector<std::string>& paths = change.to_remove;
  if (paths.empty() || manifest_.ingested.files.empty()) return nullptr;
  std::vector<Row> values;
  values.reserve(paths.size());
  for (const std::string& path : paths) values.push_back({Value(path)});
  const plan::PlanPtr to_delete = plan::MakeValues({{.name = "path", .type = TypeId::kString}}, values);
  const auto by_path = [&](plan::JoinKind kind, const plan::TablePtr& rows) {
    const plan::PlanPtr scan = plan::MakeScan(rows);
    const plan::Column& path = scan->columns[manifest_.ingested.schema.size() - 1];
    return plan::MakeJoin(kind, scan, to_delete,
                          plan::MakeCall("=", plan::MakeReferences({path, to_delete->columns[0]})));
  };
  const plan::PlanPtr found =
      by_path(plan::JoinKind::kSemi, table().Read(manifest_.ingested.files, engine::RowAddress::kInclude));
  const plan::PlanPtr positions =
      plan::MakeDistinct(plan::MakeSelection(found, {found->columns[manifest_.ingested.schema.size()]}));
  std::vector<lake::StateFile> touched;
  for (const Row& row : lake_->engine().Collect({.plan = positions}))
    touched.push_back(manifest_.ingested.files.at(static_cast<size_t>(row[0].integer())));
  if (touched.empty()) return nullptr;

  const std::set<std::string> names = state::NamesOf(touched);
  std::erase_if(manifest_.ingested.files, [&](const lake::StateFile& file) { return names.contains(file.name); });
  Append(manifest_.ingested.files, Write(by_path(plan::JoinKind::kAnti, table().Read(touched))));
  if (change.rereads) return nullptr;
  return lake_->engine().Hold({.plan = by_path(plan::JoinKind::kSemi, table().Read(touched))});
}

void Ingestion::WriteList(const FolderChange& change) {
  std::set<std::string> typing_files;
  for (const state::IngestedFile& earlier : change.before ? change.before->files : std::vector<state::IngestedFile>()) {
    // Once the types have been inferred again, a file that goes on growing does not cause that a second time.
    if (earlier.sets_types && !change.finishes_file) typing_files.insert(earlier.path);
  }
  manifest_.files = change.kept;
  for (const FoundFile& file : change.to_take) {
    state::IngestedFile& entry = manifest_.files.emplace_back(change.hashes->EntryFor(file));
    entry.is_held = change.holds_rows;
    entry.sets_types = sets_types_ || typing_files.contains(entry.path);
  }
  std::ranges::sort(manifest_.files, {}, &state::IngestedFile::path);
  manifest_.reading = change.settings.reading;
  manifest_.passed_over = change.passed_over;
  manifest_.ingested.list = fmt::format("files-{}.json", NewUuid());
  own_files_.push_back(state::FolderOfIngested(view_).Child(manifest_.ingested.list));
  own_files_.back().Replace(state::EncodeIngestedFiles(manifest_.files));
  own_files_.push_back(state::ManifestFile(view_, manifest_.ingested));
  state::WriteManifest(view_, manifest_);
}

// Rows that no manifest names would keep a later recovery from being sure.
void Ingestion::DeleteIntermediateFiles() {
  const std::set<std::string> needed = state::NamesOfIngested(view_, manifest_.ingested);
  const auto is_intermediate = [&](const storage::Place& file) { return !needed.contains(file.name()); };
  for (const storage::Place& file : own_files_) {
    if (is_intermediate(file)) file.Delete();
  }
  std::erase_if(own_files_, is_intermediate);
}

state::Store Ingestion::table() const { return state::StoreOfIngested(*lake_, view_, manifest_.ingested.schema); }

std::vector<lake::StateFile> Ingestion::Write(const plan::PlanPtr& rows) {
  return table().Append({.plan = rows}, lake_->engine(), owner());
}

state::FileOwner Ingestion::owner() {
  return [this](storage::Place file) { own_files_.push_back(std::move(file)); };
}

void Ingestion::DeleteOwnFiles() noexcept {
  try {
    for (const storage::Place& file : own_files_) file.Delete();
    if (!lake::HasLog(view_)) lake::DeleteIfNoFiles(view_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no record names these files, so they do no harm
  }
}

}  // namespace mlv::ingest
