#include "erase/purge.h"

#include <algorithm>
#include <ranges>

#include "base/error_code.h"
#include "delta/changes.h"
#include "delta/clean_up.h"
#include "engine/index/index_cache.h"
#include "ingest/load_marks.h"
#include "lake/catalog.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "plan/binder.h"
#include "plan/functions/resolve.h"
#include "state/clean_up.h"
#include "state/erased_rows.h"
#include "state/ingested_rows.h"
#include "storage/remote/local_cache.h"
#include "trace/finder.h"
#include "view/rejects.h"
#include "write/failure_folders.h"
#include "write/record_commit.h"
#include "write/row_edit.h"
#include "write/upkeep.h"

namespace mlv::erase {
namespace {

constexpr std::string_view kBlankMessage = "The message was removed by an erasure.";

/// Lists a view's records and side files.
std::vector<storage::Place> ListSideFiles(const storage::Place& view) {
  std::vector<storage::Place> files;
  for (const storage::Entry& entry : view.List(storage::NamesStartingWith("_mlv"))) {
    const storage::Place folder = view.Child(entry.name);
    if (!entry.is_folder || entry.is_link || folder == state::FolderOfErased(view)) continue;
    for (const storage::Entry& file : folder.List()) files.push_back(folder.Child(file.name));
  }
  return files;
}

std::set<std::string> NamesOfSideFiles(const storage::Place& view, const lake::Record& record) {
  std::set<std::string> names = state::NamesOf(record.rejects.value_or(state::Files()));
  names.insert(state::kHashCacheName);
  for (const auto& [slot, ingested] : record.ingested)
    names.merge(state::NamesOfIngested(state::FolderOfIngested(view, slot), ingested));
  for (const lake::KeptRows& kept : record.history.value_or(lake::History()).kept)
    names.merge(state::NamesOf(kept.files));
  return names;
}

/// Moves a position past the commits that change no rows, up to the source's first version.
void Advance(lake::Catalog& catalog, lake::SourceVersion& position, const FirstVersions& sources) {
  const lake::ObjectPtr source = catalog.FindReadable(position.name);
  const auto found = source ? sources.find(KeyOf(*source)) : sources.end();
  if (found == sources.end()) return;
  const delta::Snapshot& first = *found->second;
  if (first.metadata().id != position.table_id || position.version >= first.version()) return;
  if (!delta::HasSameRowsSince(delta::Log(first.location(), catalog.lake().database()), position.version, first))
    return;
  position.version = first.version();
  position.version_hash = lake::HashVersion(first);
}

lake::Record SealRecord(lake::Catalog& catalog, const lake::Object& view, const FirstVersions& sources,
                        write::StagedCommit& commit) {
  std::optional<lake::Record> record = lake::ReadTrustedRecord(*view.snapshot, catalog.lake().database());
  if (!record) throw Error(ErrorCode::kDataAtRisk, "another program has changed it since its refresh");
  // Partial results hide old rows behind deletion vectors, and are computed again when they are needed.
  record->partials.clear();
  // Later files of rejected rows cancel rows of earlier ones, so they are netted into one.
  if (record->rejects && record->rejects->size() > 1)
    record->rejects = view::RewriteRejects(commit, *record->rejects, [](plan::PlanPtr rows) { return rows; });
  record->result.warnings.clear();
  for (lake::SourceVersion& position : record->sources) Advance(catalog, position, sources);
  if (!record->history) return *std::move(record);
  for (auto& [name, flow] : record->history->flows) {
    for (lake::SourceVersion& position : flow.positions) Advance(catalog, position, sources);
  }
  return *std::move(record);
}

void RewriteFilesWithVectors(write::StagedCommit& commit) {
  std::vector<delta::AddFile> files = commit.base()->files();
  std::erase_if(files, [](const delta::AddFile& file) { return !file.deletion_vector; });
  if (!files.empty()) write::StageCompaction(commit, files);
}

/// Returns the ledger's rows of failures before the finder's time, except those of views outside the scope, or null.
plan::PlanPtr FindFailures(lake::Lake& lake, const lake::LocatedTable& ledger, const Scope& scope,
                           trace::Finder& finder) {
  if (!ledger.snapshot) return nullptr;
  std::vector<Row> others;
  for (const lake::ObjectPtr& object : lake::Catalog(lake).List()) {
    const auto is_it = [&](const Subject& subject) { return subject.lake == &lake && subject.name == object->name; };
    if (std::ranges::none_of(scope.subjects, is_it)) others.push_back({Value(object->name.ToString())});
  }
  const lake::ObjectPtr table = lake::MakeObject(lake, ledger.name, ledger.snapshot);
  return finder.Hold(plan::BindInternalQuery(
      "SELECT * FROM ledger ANTI JOIN others ON SchemaName || '.' || MLVName = other "
      "WHERE RefreshTimestamp < now() AND (ErrorMessage IS NOT NULL OR Reason LIKE '%failed%:%')",
      {{"ledger", trace::ScanWithAddresses(*table->rows)},
       {"others", plan::MakeValues({{"other", TypeId::kString}}, others)}},
      {}));
}

}  // namespace

delta::SnapshotPtr Seal(lake::Catalog& catalog, const lake::Object& object, const FirstVersions& sources) {
  // The files are listed first. A refresh that starts after the commit writes others, and an earlier one conflicts.
  const std::vector<storage::Place> side_files = ListSideFiles(object.place);
  write::StagedCommit commit(catalog.lake(), object.place, object.snapshot);
  RewriteFilesWithVectors(commit);
  commit.transaction().SetOperation("ERASE");
  if (!object.definition) {
    const ingest::LoadMarks loads(delta::Log(object.place, catalog.lake().database()), *object.snapshot);
    commit.transaction().SetRowMarks(loads.MarksOfCheck(object.snapshot->version()));
    return commit.CommitAlone();
  }
  const lake::Record record = SealRecord(catalog, object, sources, commit);
  write::AttachRecord(record, commit);
  delta::SnapshotPtr sealed = commit.CommitAlone();
  const std::set<std::string> needed = NamesOfSideFiles(object.place, record);
  for (const storage::Place& file : side_files) {
    if (!needed.contains(file.name())) file.Delete();
  }
  return sealed;
}

std::vector<storage::Place> DeleteEarlierVersions(lake::Lake& lake, const delta::Snapshot& first) {
  const delta::Log log(first.location(), lake.database());
  std::vector<storage::Place> spared = delta::DeleteFilesBefore(log, first);
  delta::CutLogBefore(log, first);
  engine::IndexCache(lake.database(), first.location()).Clear();
  return spared;
}

void DeleteRemnants(const Scope& scope) {
  // A table is deleted after its readers, so that after an interruption the rest can still be found through it.
  for (const auto& [folder, title] : scope.retired | std::views::reverse) {
    // The folder is renamed first, so that a later erasure knows to delete it even if its log is gone.
    const storage::Place renamed = folder.Parent().Child(kDeletingPrefix + folder.name());
    const bool is_renamed =
        folder.IsLocal() && folder.Exists() && !folder.name().starts_with(kDeletingPrefix) && folder.RenameTo(renamed);
    (is_renamed ? renamed : folder).DeleteFolder();
  }
  for (const lake::Lake* lake : scope.lakes) {
    // All samples go, since a definition that was refused may have read any table.
    for (const lake::ObjectName& view : write::ListFailures(*lake)) write::ForgetFailure(*lake, view);
    if (!lake->root().IsLocal()) storage::ClearCached();
  }
}

lake::ObjectPtr FindLedgerToBlank(lake::Lake& lake, const Scope& scope, int64_t since_micros) {
  const lake::LocatedTable ledger = lake::Locate(lake, lake::MetricsTable());
  trace::Finder finder(lake.engine(), since_micros);
  // An interrupted erasure may have blanked the messages, and left the older versions that still have them.
  return FindFailures(lake, ledger, scope, finder) ? lake::MakeObject(lake, ledger.name, ledger.snapshot) : nullptr;
}

void BlankOldMessages(lake::Lake& lake, const Scope& scope, int64_t since_micros) {
  const lake::LocatedTable ledger = lake::Locate(lake, lake::MetricsTable());
  trace::Finder finder(lake.engine(), since_micros);
  const plan::PlanPtr failures = FindFailures(lake, ledger, scope, finder);
  if (!failures) return;
  const plan::PlanPtr rows = finder.Hold(plan::BindInternalQuery(
      fmt::format("SELECT * FROM failures WHERE ErrorMessage <> '{0}' OR Message <> '{0}' OR Reason <> '{0}'",
                  kBlankMessage),
      {{"failures", failures}}, {}));
  if (!rows) return;
  const plan::PlanPtr old = trace::WithoutAddresses(rows);
  plan::Expressions values = plan::MakeReferences(old->columns);
  for (const char* name : {"ErrorMessage", "Message", "Reason"}) {
    plan::ExpressionPtr& value = values[FindField(ledger.snapshot->schema(), name).value()];
    value = plan::MakeIf(plan::MakeCall("isnull", {value}), value, plan::MakeString(std::string(kBlankMessage)));
  }
  write::StagedCommit commit(lake, ledger.folder, ledger.snapshot);
  write::RowEdit edit(commit);
  edit.Remove(write::CollectAddresses(lake.engine(), {.plan = trace::OnlyAddresses(rows)}));
  edit.Add({.plan = plan::MakeProject(old, std::move(values), FieldNames(ledger.snapshot->schema()))});
  edit.Finish();
  commit.transaction().SetOperation("UPDATE", {{delta::kErasureParameter, "true"}});
  commit.CommitAlone();
}

}  // namespace mlv::erase
