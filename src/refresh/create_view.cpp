#include "refresh/create_view.h"

#include <fmt/format.h>

#include "base/clock.h"
#include "ingest/folder/forgetting.h"
#include "ingest/folder/new_rows.h"
#include "lake/graph.h"
#include "lake/layout.h"
#include "lake/live_run.h"
#include "lake/namespace.h"
#include "lake/run_commits.h"
#include "lake/sensitivity.h"
#include "lake/taken_rows.h"
#include "refresh/file_intake.h"
#include "refresh/refresh_view.h"
#include "refresh/renamed_columns.h"
#include "refresh/sensitive.h"
#include "refresh/view_update.h"

namespace mlv::refresh {
namespace {

storage::Place FolderOfNewView(lake::Lake& lake, const lake::ObjectName& name, const lake::ObjectPtr& old) {
  return old ? old->place : lake::FolderForNewTable(lake, name);
}

// Until it is replaced, a sensitive view stays so.
Error DisclosableOfBoth(const Error& error, const NewView& view, const lake::ObjectPtr& old) {
  return Disclosable(error, old && lake::IsSensitive(old->properties) ? old->properties : view.properties);
}

// The new definition inherits what the old one has taken, also if that one is damaged.
ingest::FolderChange CompareForNewView(lake::Lake& lake, const lake::Definition& definition,
                                       const delta::Properties& properties, const storage::Place& folder,
                                       const lake::ObjectPtr& old) {
  const bool had_files = old && old->snapshot &&
                         (old->definition ? old->definition->files.has_value() : lake::FolderOfTaken(folder).Exists());
  return ingest::CompareFolder(lake, ingest::SettingsOf(definition, properties), folder,
                               had_files ? old.get() : nullptr, ingest::Reread::kAnew);
}

// Other views may have been defined while the rows were computed.
std::unique_ptr<storage::Lock> ClaimName(lake::Lake& lake, const NewView& view) {
  auto lock = lake::LockNames(lake);
  lake::Catalog now(lake);
  lake::RefuseCycle(now, view.name, view.bound.definition.sources);
  if (const auto rival = now.Find(view.name); rival && (rival->kind == lake::ObjectKind::kPlainView || rival->shortcut))
    lake::ThrowExists(*rival);
  return lock;
}

delta::SnapshotPtr BuildNewView(lake::Catalog& catalog, const lake::LiveRun& run, const NewView& view,
                                const lake::ObjectPtr& old, lake::Publication* publication, lake::ViewResult& result) {
  lake::Lake& lake = catalog.lake();
  const bool was_sensitive = old && lake::IsSensitive(catalog, *old);
  const bool is_sensitive = view.bound.reads_sensitive || lake::IsSensitive(view.properties);
  result.is_sensitive = was_sensitive || is_sensitive;
  if (old && !view.bound.definition.files) ingest::RequireNoSoleCopies(lake, *old, "a definition without files");
  ViewUpdate update(lake, FolderOfNewView(lake, view.name, old), old ? old->snapshot : nullptr, view.bound,
                    run.started_micros(), result, view.intake.get());
  update.Rebuild(MetadataOf(view));
  result.is_sensitive = is_sensitive;
  const auto lock = publication == nullptr ? ClaimName(lake, view) : nullptr;
  delta::SnapshotPtr built =
      update.Commit(run.id(), old ? "REPLACE MATERIALIZED LAKE VIEW" : "CREATE MATERIALIZED LAKE VIEW", publication);
  if (was_sensitive && !is_sensitive) {
    result.warnings.push_back(fmt::format("{} is no longer sensitive, since its new definition does not set {}",
                                          view.name.ToString(), lake::kSensitiveProperty));
  }
  if (view.folder) FinishFolder(*view.folder, view.intake.get(), view.properties, publication, result);
  return built;
}

// A statement that is refused outright, or is tried again, has no place in the history of refreshes.
bool BelongsInLedger(const Error& error, const lake::ViewResult& result) {
  if (error.code() == ErrorCode::kDeltaConflict || error.code() == ErrorCode::kCancelled) return false;
  return result.rows_processed > 0 || error.code() == ErrorCode::kConstraintViolation;
}

}  // namespace

delta::Metadata MetadataOf(const NewView& view) {
  delta::Metadata metadata{.description = view.comment,
                           .schema = view.bound.schema,
                           .partition_columns = view.partition_columns,
                           .properties = view.properties};
  lake::StoreDefinition(view.bound.definition, metadata.properties);
  return metadata;
}

void TakeFirstFiles(lake::Catalog& catalog, const lake::Definition& definition, NewView& view) {
  lake::Lake& lake = catalog.lake();
  const lake::ObjectPtr old = catalog.Find(view.name);
  try {
    view.folder = CompareForNewView(lake, definition, view.properties, FolderOfNewView(lake, view.name, old), old);
    view.intake = std::make_unique<ingest::Intake>(lake, *view.folder);
  } catch (const Error& error) {
    throw DisclosableOfBoth(error, view, old);
  }
  RefuseRenamedColumns(lake, view.name, definition, *view.folder, *view.intake);
}

plan::TablePtr SampleFiles(lake::Lake& lake, const lake::Definition& definition, const NewView& view,
                           const lake::ObjectPtr& old) {
  const storage::Place folder = old ? old->place : lake::TableFolder(lake.root(), view.name);
  try {
    const ingest::FolderChange files = CompareForNewView(lake, definition, view.properties, folder, old);
    return lake::TableOfTaken(lake, folder, ingest::InspectNewRows(lake, files).schema).Read({});
  } catch (const Error& error) {
    throw DisclosableOfBoth(error, view, old);
  }
}

lake::RunResult CreateView(lake::Catalog& catalog, const NewView& view) {
  const lake::ObjectPtr old = catalog.Find(view.name);
  if (old) {
    old->RequireChangeable();
    old->RequireKind(lake::ObjectKind::kMaterializedView);
    old->RequireSnapshot();
    // A damaged definition can be replaced; what a newer program keeps beside its definition is unknown to us.
    if (old->fault && old->fault->code() == ErrorCode::kNewerFormat) throw Error(*old->fault);
  }
  lake::RefuseCycle(catalog, view.name, view.bound.definition.sources);

  lake::LiveRun run(catalog.lake(), {.trigger = "create"}, {view.name});
  run.NoteStart(view.name);
  lake::ViewResult result{.name = view.name,
                          .policy = lake::Policy::kFull,
                          .reason = old ? "its definition was replaced" : "it is new",
                          .started_micros = NowMicros()};
  try {
    BuildNewView(catalog, run, view, old, nullptr, result);
  } catch (const Error& error) {
    if (!BelongsInLedger(error, result)) {
      run.Discard();
      throw result.is_sensitive ? lake::WithholdValues(error) : error;
    }
    result.MarkFailed(error);
    result.duration_ms = (NowMicros() - result.started_micros) / 1000;
  }
  return FinishRun(catalog, run, {std::move(result)});
}

void StageView(lake::Catalog& catalog, const lake::LiveRun& run, const NewView& view, lake::Publication& publication,
               lake::ViewResult& result) {
  const lake::ObjectPtr old = catalog.Find(view.name);
  if (!view.bound.definition.files) publication.KeepTaken(old);
  const delta::SnapshotPtr built = BuildNewView(catalog, run, view, old, &publication, result);
  catalog.Advance(lake::MakeObject(catalog.lake(), view.name, built));
}

void StageDescription(const lake::Object& old, const NewView& view, lake::Publication& publication,
                      lake::ViewResult& result) {
  lake::Lake& lake = publication.lake();
  lake::StagedCommit commit(lake, old.place, old.snapshot);
  commit.transaction().SetMetadata(MetadataOf(view));
  commit.transaction().SetOperation("SET TBLPROPERTIES", {{lake::kRunParameter, publication.run_id()}});
  result.message = "Its rows stay as they are.";
  // The record vouches for the columns with their descriptions.
  if (std::optional<lake::Record> record = lake::ReadTrustedRecord(*old.snapshot, lake.database()))
    lake::CarryRecordOver(std::move(*record), publication.run_id(), result, commit);
  publication.Add(old.name, commit);
}

}  // namespace mlv::refresh
