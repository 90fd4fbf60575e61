#include "refresh/new_view.h"

#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "runs/run_commits.h"
#include "view/sensitivity.h"
#include "write/namespace.h"
#include "write/record_commit.h"

namespace mlv::refresh {
namespace {

storage::Place FolderOfNewView(lake::Lake& lake, const lake::ObjectName& name, const lake::ObjectPtr& old) {
  return old ? old->place : write::FolderForNewTable(lake, name);
}

lake::ObjectPtr AsObject(const NewView& view, const storage::Place& folder,
                         const delta::SnapshotPtr& replaced = nullptr) {
  return std::make_shared<const lake::Object>(lake::Object{.name = view.name,
                                                           .kind = lake::ObjectKind::kMaterializedView,
                                                           .place = folder,
                                                           .properties = view.properties,
                                                           .snapshot = replaced,
                                                           .definition = view.bound.definition});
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

void OpenStoredInputs(lake::Catalog& catalog, NewView& view, const lake::ObjectPtr& old,
                      view::Inheritance inheritance) {
  const storage::Place folder = old ? old->place : lake::TableFolder(catalog.lake().root(), view.name);
  view.fetched = {.stored_inputs = view::StoredInputsOfNew(catalog, view.bound.definition, folder, old, inheritance)};
}

void IngestFirstFiles(lake::Lake& lake, NewView& view) {
  view::StoredInputs& stored_inputs = view.fetched.stored_inputs;
  if (stored_inputs.folders.empty()) return;
  stored_inputs.folder = FolderOfNewView(lake, view.name, stored_inputs.stored);
  source::FetchFirstFiles(lake, AsObject(view, stored_inputs.folder), view.fetched);
}

void SampleFiles(lake::Lake& lake, NewView& view) {
  source::SampleFirstFiles(lake, *AsObject(view, view.fetched.stored_inputs.folder), view.fetched);
}

RefreshPlan PlanNewView(lake::Catalog& catalog, const NewView& view, const storage::Place& folder,
                        int64_t clock_micros) {
  return {.view = AsObject(view, folder),
          .new_definition = MetadataOf(view),
          .inputs = source::InputsOfNew(catalog, view.name, view.bound, view.fetched),
          .clock_micros = clock_micros,
          .decision = Decision{{Reason{ReasonCode::kNewView}}}};
}

RefreshPlan PlanDefinition(lake::Catalog& catalog, const NewView& view, int64_t clock_micros) {
  const lake::ObjectPtr old = catalog.Find(view.name);
  RefreshPlan plan = PlanNewView(catalog, view, FolderOfNewView(catalog.lake(), view.name, old), clock_micros);
  if (!old) return plan;
  source::RefuseLossOfData(catalog.lake(), *old, plan.inputs, clock_micros);
  plan.view = AsObject(view, old->place, old->RequireSnapshot());
  lake::InheritAutomaticVectors(old->properties, plan.new_definition.value().properties);
  plan.record = lake::ReadRecord(*old->snapshot);
  plan.replaces_sensitive = view::IsSensitive(catalog, *old);
  plan.decision.reasons = {view.reason.empty() ? Reason{ReasonCode::kReplaced}
                                               : Reason{ReasonCode::kDeployed, view.reason}};
  return plan;
}

lake::ViewResult StageDescription(const lake::Object& old, const NewView& view, std::string reason,
                                  write::Publication& publication) {
  lake::Lake& lake = publication.lake();
  write::StagedCommit commit(lake, old.place, old.snapshot);
  delta::Metadata metadata = MetadataOf(view);
  lake::InheritAutomaticVectors(old.properties, metadata.properties);
  commit.transaction().SetMetadata(std::move(metadata));
  commit.transaction().SetOperation("SET TBLPROPERTIES", {{runs::kRunParameter, publication.run_id()}});
  lake::ViewResult result{.name = old.name,
                          .policy = lake::Policy::kNone,
                          .reason = std::move(reason),
                          .started_micros = NowMicros(),
                          .message = "Its rows stay as they are."};
  // The record's hash of the columns covers their descriptions, so the record must be written again.
  if (std::optional<lake::Record> record = lake::ReadTrustedRecord(*old.snapshot, lake.database()))
    write::CarryRecordOver(std::move(*record), publication.run_id(), result, commit);
  publication.Add(old.name, commit);
  return result;
}

}  // namespace mlv::refresh
