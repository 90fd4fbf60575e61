#include "refresh/file_intake.h"

#include <fmt/format.h>

#include "base/append.h"
#include "lake/column_changes.h"
#include "refresh/renamed_columns.h"

namespace mlv::refresh {
namespace {

/// The usual clean-up goes by the view's last record, so it misses a copy that was recovered without one. Left there,
/// that copy would put the next recovery in doubt. Gives a warning if it fails.
std::vector<std::string> DeleteRecovered(const ingest::FolderChange& folder, const lake::Taken& successor) {
  try {
    ingest::DeleteOldTaken(folder.view, folder.before.value().taken, successor);
    return {};
  } catch (const Error& error) {
    return {fmt::format("an earlier copy of {} could not be deleted: {}", folder.settings.location, error.what())};
  }
}

}  // namespace

void PlanOverIntake(lake::Lake& lake, const ingest::Intake& intake, RefreshPlan& plan) {
  const lake::Object& view = *plan.view;
  const ingest::FolderChange& folder = plan.folder.value();
  if (folder.before) RefuseRenamedColumns(lake, view.name, view.RequireDefinition(), folder, intake);
  for (const Field& column : view.RequireSnapshot()->schema()) {
    const std::optional<size_t> index = FindField(intake.provisional_columns(), column.name);
    if (index && intake.provisional_columns()[*index].type == column.type) plan.provisional_columns.push_back(column);
  }
  lake::Catalog catalog(lake);
  for (const lake::ObjectPtr& source : plan.bound.sources) catalog.Advance(source);
  lake::BoundView bound = lake::BindStoredView(catalog, *plan.view, intake.rows());
  if (plan.bound.plan && bound.definition_hash != plan.bound.definition_hash) {
    throw Error(ErrorCode::kDeltaConflict, "a plain view that it reads was replaced");
  }
  plan.bound = std::move(bound);
  if (plan.decision.policy != lake::Policy::kIncremental || intake.change()) return;
  plan.decision.policy = lake::Policy::kFull;
  plan.decision.reason += ", and the files' columns have changed: " +
                          lake::DescribeColumnChanges(folder.before.value().taken.schema, intake.taken().schema);
}

void FinishFolder(const ingest::FolderChange& folder, const ingest::Intake* intake, const delta::Properties& view,
                  lake::Publication* publication, lake::ViewResult& result) {
  const auto finish = [folder, taken = intake != nullptr ? std::optional(intake->taken()) : std::nullopt] {
    folder.hashes->Save();
    if (!taken) ingest::AmendManifest(folder);
    return taken && folder.repairs && folder.before ? DeleteRecovered(folder, *taken) : std::vector<std::string>();
  };
  publication != nullptr ? publication->Then(finish) : Append(result.warnings, finish());
  std::vector<std::string> notes = folder.warnings;
  if (intake != nullptr) Append(notes, intake->warnings());
  if (intake != nullptr && !lake::IsSensitive(view)) Append(notes, intake->notes());
  for (const std::string& note : notes) result.warnings.push_back(fmt::format("{}: {}", result.name.ToString(), note));
}

}  // namespace mlv::refresh
