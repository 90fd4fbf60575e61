#include "ingest/folder/ingestion.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/uuid.h"
#include "engine/engine.h"
#include "formats/column_set.h"
#include "ingest/folder/new_rows.h"
#include "ingest/folder/retyping.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"
#include "state/clean_up.h"
#include "state/erased_rows.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

/// JSON has no header, so a file has the columns in which it has values.
std::vector<ColumnsOfFile> FindColumnsWithValues(lake::Lake& lake, const plan::TablePtr& rows) {
  const plan::PlanPtr scan = plan::MakeScan(rows);
  plan::Expressions counts;
  for (const plan::Column& column : scan->columns)
    counts.push_back(plan::MakeCall("count", {plan::MakeReference(column)}));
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

/// Returns the rows that files which have grown had before. They are read again with the present options and types,
/// since the stored rows may differ from the same lines as they are read now.
plan::PlanPtr RowsBeforeGrowth(lake::Lake& lake, const FolderChange& change, std::span<const lake::FoundFile> files,
                               const lake::IngestedRows& now) {
  formats::InputRequest request{.known = state::ColumnsOfFiles(now), .conventions = now.conventions};
  for (const lake::FoundFile& file : files) {
    const auto earlier = std::ranges::find(
        change.before.value().files, change.files.taken_before.at(file.label).value(), &state::IngestedFile::path);
    request.files.push_back(change.hashes->CopyPrefix(file, earlier->content()[0].size));
  }
  // A last value that was cut short may not fit its column, and must not be an error.
  lake::FileQuery query = change.settings.query.value();
  query.options.rescued_column = lake::kRescuedColumn;
  const plan::PlanPtr rows = lake::InspectQueriedFiles(lake.database(), query, files, std::move(request)).rows;
  return plan::ConformRows(rows, now.schema, {.time_zone = query.options.time_zone});
}

/// Erased rows are recognised by their values, which other options may change. A file that gives more rows than the
/// view has of it, although it is unchanged, may thus have brought them back.
void RequireErasedStayOut(lake::Lake& lake, const FolderChange& change, const plan::TablePtr& added) {
  if (!change.HasNewOptions() || state::FolderOfErased(change.folder.Parent()).List().empty()) return;
  const state::Manifest& before = change.before.value();
  if (!state::AreIntact(change.folder, before.ingested.files)) return;
  const state::Store old = state::StoreOfIngested(lake, change.folder, before.ingested.schema);
  const plan::PlanPtr paths = plan::BindInternalQuery(
      fmt::format("SELECT DISTINCT * FROM (SELECT {0} FROM added EXCEPT ALL SELECT {0} FROM earlier)",
                  lake::kFilePathColumn),
      {{"added", plan::MakeScan(added)}, {"earlier", plan::MakeScan(old.Read(before.ingested.files))}}, {});
  std::set<std::string> larger;
  for (const Row& row : lake.engine().Collect({.plan = paths})) larger.insert(row[0].text());
  for (const lake::FoundFile& file : change.files.to_take) {
    if (!larger.contains(file.label)) continue;
    const auto earlier = std::ranges::find(before.files, file.label, &state::IngestedFile::path);
    if (earlier == before.files.end() || earlier->content() != change.hashes->ContentOf(file)) continue;
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("with these options, {} gives more rows than before, which may be erased ones",
                                        file.path),
                 .hint = "Nothing was changed. Remove any erased rows from the file, and first run " +
                         ForgetStatement(change.view_name(), "FILES " + QuoteString(file.label))});
  }
}

}  // namespace

Ingestion::Ingestion(lake::Lake& lake, const FolderChange& change)
    : lake_(&lake), folder_(change.folder), own_files_(folder_.Parent()) {
  if (change.before) manifest_ = {.ingested = change.before->ingested, .untyped = change.before->untyped};
  lake::IngestedRows& ingested = manifest_.ingested;
  const state::Files old_files = ingested.files;
  if (change.rereads && change.files.kept.empty()) ingested.files.clear();
  const plan::TablePtr removed = RemoveRowsOf(change);
  if (const auto& query = change.settings.query) {
    ingested.location = query->location;
    ingested.format = lake::FormatNameOf(*query);
    ingested.flow = change.settings.flow;
  }
  if (!change.before || !change.files.to_take.empty() || change.HasNewOptions()) ReadFiles(change);
  if (!ingested.files.empty()) ingested.files = table().Merge(ingested.files, lake_->engine(), own_files_.owner());
  Append(ingested.files, added_);
  WriteList(change);
  // Files of rows that no manifest names would make a later recovery ambiguous.
  own_files_.KeepOnly(state::NamesOfIngested(folder_, ingested));
  const state::Store all = table();
  rows_ = all.Read(ingested.files);
  if (change.rereads || !HaveSameColumns(ingested.schema, change.before.value().ingested.schema)) return;
  change_ = {.before = all.Read(old_files), .added = added_.empty() ? nullptr : all.Read(added_), .removed = removed};
}

plan::PlanPtr Ingestion::RowsOfStream(const FolderChange& change) const {
  const bool skips_all = !change.before && change.settings.query.value().skips_existing_files;
  plan::PlanPtr rows = plan::MakeScan(table().Read(skips_all ? state::Files() : added_));
  if (change.files.taken_before.empty()) return rows;
  std::vector<Row> unchanged;
  std::vector<lake::FoundFile> grown;
  for (const lake::FoundFile& file : change.files.to_take) {
    const auto earlier = change.files.taken_before.find(file.label);
    if (earlier == change.files.taken_before.end()) continue;
    if (earlier->second) {
      grown.push_back(file);
    } else {
      unchanged.push_back({Value(file.label)});
    }
  }
  const plan::PlanPtr known = plan::MakeValues({{.name = "path", .type = TypeId::kString}}, unchanged);
  rows = plan::MakeJoin(plan::JoinKind::kAnti, rows, known,
                        plan::MakeCall("=", plan::MakeReferences({rows->columns.back(), known->columns[0]})));
  if (grown.empty()) return rows;
  const plan::PlanPtr old = RowsBeforeGrowth(*lake_, change, grown, manifest_.ingested);
  const plan::PlanPtr before = plan::MakePlan(plan::Project{plan::MakeReferences(old->columns)}, rows->columns, {old});
  const incremental::Change gained = incremental::Net(incremental::Difference(rows, before));
  return plan::MakeSelection(incremental::InsertedRows(gained), rows->columns);
}

bool Ingestion::NeedsNewTypes(const FolderChange& change) const {
  const Schema& columns = manifest_.ingested.schema;
  if (!change.settings.MirrorsQuery() || change.rereads || added_.empty() || !FindField(columns, lake::kRescuedColumn))
    return false;
  const plan::PlanPtr names = plan::BindInternalQuery(
      fmt::format("SELECT DISTINCT explode(json_object_keys({0})) FROM added WHERE {0} IS NOT NULL",
                  lake::kRescuedColumn),
      {{"added", plan::MakeScan(table().Read(added_))}}, {});
  const std::set<std::string> declared = formats::NameKeys(FieldNames(change.settings.declared));
  return std::ranges::any_of(lake_->engine().Collect({.plan = names}), [&](const Row& row) {
    // The name of a rescued field or element begins with that of its column.
    const std::string name = formats::NameKey(row[0].text());
    return std::ranges::any_of(columns, [&](const Field& column) {
      const std::string key = formats::NameKey(column.name);
      return !declared.contains(key) && (name == key || name.starts_with(key + '.') || name.starts_with(key + '['));
    });
  });
}

void Ingestion::ReadFiles(const FolderChange& change) {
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
  added_ = Write(state::WithoutErased(folder_.Parent(), rows.input.rows));
  RequireErasedStayOut(*lake_, change, table().Read(added_));
  ForEachInParallel(change.files.to_take.size(),
                    change.files.to_take.empty() ? 1 : change.files.to_take[0].place.parallelism(),
                    [&](size_t index) { lake::RequireUnchanged(change.files.to_take[index]); });
  CompareColumns(change, std::move(rows.file_columns));
  NoteTypes(change, rows.untyped_before);
}

void Ingestion::CompareColumns(const FolderChange& change, std::vector<ColumnsOfFile> files) {
  const formats::ReadOptions& options = change.settings.options;
  if (options.format == engine::FileFormat::kJson && !added_.empty())
    files = FindColumnsWithValues(*lake_, table().Read(added_));
  Schema columns = state::ColumnsOfFiles(manifest_.ingested);
  std::erase_if(columns,
                [&](const Field& column) { return EqualsIgnoreCase(column.name, options.corrupt_record_column); });
  warnings_ = DescribeLackingColumns(files, columns);
  possible_renames_ = FindPossibleRenames(files, columns, change.before ? change.before->ingested.schema : Schema());
}

void Ingestion::NoteTypes(const FolderChange& change, const PartPaths& untyped_before) {
  const lake::IngestedRows& ingested = manifest_.ingested;
  const Schema old = change.before ? change.before->ingested.schema : Schema();
  const PartPaths old_text = InferredText(old, change.settings);
  // Only a part without earlier values can be without any now, so the earlier rows need not be read.
  PartPaths open = InferredText(ingested.schema, change.settings);
  if (!change.InfersAllTypes()) {
    std::erase_if(open,
                  [&](const std::string& part) { return old_text.contains(part) && !untyped_before.contains(part); });
  }
  const state::Files files = change.InfersAllTypes() ? Concatenate(ingested.files, added_) : added_;
  manifest_.untyped = FindUntyped(*lake_, table().Read(files), open);
  const bool has_new_types = !HaveSameColumns(old, ingested.schema) || open != *manifest_.untyped;
  sets_types_ = change.InfersAllTypes() || (change.inference == Inference::kNone && has_new_types);

  for (const Field& column : old) {
    const bool was_open =
        ReplaceParts(column, change.finishes_file ? old_text : untyped_before, TypeId::kNull) != column.type;
    if (was_open || change.inference == Inference::kTypes) provisional_columns_.push_back(column);
  }
}

plan::TablePtr Ingestion::RemoveRowsOf(const FolderChange& change) {
  const std::vector<std::string>& paths = change.files.to_remove;
  lake::IngestedRows& ingested = manifest_.ingested;
  if (paths.empty() || ingested.files.empty()) return nullptr;
  std::vector<Row> values;
  values.reserve(paths.size());
  for (const std::string& path : paths) values.push_back({Value(path)});
  const plan::PlanPtr to_delete = plan::MakeValues({{.name = "path", .type = TypeId::kString}}, values);
  const auto by_path = [&](plan::JoinKind kind, const plan::TablePtr& rows) {
    const plan::PlanPtr scan = plan::MakeScan(rows);
    const plan::Column& path = scan->columns[ingested.schema.size() - 1];
    return plan::MakeJoin(kind, scan, to_delete,
                          plan::MakeCall("=", plan::MakeReferences({path, to_delete->columns[0]})));
  };
  const plan::PlanPtr found =
      by_path(plan::JoinKind::kSemi, table().Read(ingested.files, engine::RowAddress::kInclude));
  const plan::PlanPtr positions =
      plan::MakeDistinct(plan::MakeSelection(found, {found->columns[ingested.schema.size()]}));
  state::Files touched;
  for (const Row& row : lake_->engine().Collect({.plan = positions}))
    touched.push_back(ingested.files.at(static_cast<size_t>(row[0].integer())));
  if (touched.empty()) return nullptr;

  const std::set<std::string> names = state::NamesOf(touched);
  std::erase_if(ingested.files, [&](const lake::StateFile& file) { return names.contains(file.name); });
  Append(ingested.files, Write(by_path(plan::JoinKind::kAnti, table().Read(touched))));
  if (change.rereads) return nullptr;
  return lake_->engine().Hold({.plan = by_path(plan::JoinKind::kSemi, table().Read(touched))});
}

void Ingestion::WriteList(const FolderChange& change) {
  std::set<std::string> typing_files;
  for (const state::IngestedFile& earlier : change.before ? change.before->files : std::vector<state::IngestedFile>()) {
    // Once the types have been inferred again, a file that goes on growing does not cause that a second time.
    if (earlier.sets_types && !change.finishes_file) typing_files.insert(earlier.path);
  }
  manifest_.files = change.files.kept;
  for (const lake::FoundFile& file : change.files.to_take) {
    state::IngestedFile& entry = manifest_.files.emplace_back(change.hashes->EntryFor(file));
    entry.is_held = change.holds_rows;
    entry.sets_types = sets_types_ || typing_files.contains(entry.path);
  }
  std::ranges::sort(manifest_.files, {}, &state::IngestedFile::path);
  manifest_.options_hash = change.settings.options_hash;
  manifest_.passed_over = change.passed_over;
  manifest_.set_aside = change.files.set_aside;
  manifest_.ingested.list = fmt::format("files-{}.json", NewUuid());
  const storage::Place list = folder_.Child(manifest_.ingested.list);
  own_files_.owner()(list);
  list.Replace(state::EncodeIngestedFiles(manifest_.files));
  own_files_.owner()(state::ManifestFile(folder_, manifest_.ingested));
  state::WriteManifest(folder_, manifest_);
}

state::Store Ingestion::table() const { return state::StoreOfIngested(*lake_, folder_, manifest_.ingested.schema); }

state::Files Ingestion::Write(const plan::PlanPtr& rows) {
  return table().Append({.plan = rows}, lake_->engine(), own_files_.owner());
}

}  // namespace mlv::ingest
