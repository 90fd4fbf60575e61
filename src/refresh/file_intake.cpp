#include "refresh/file_intake.h"

#include <fmt/format.h>

#include "base/append.h"
#include "lake/column_changes.h"

namespace mlv::refresh {

void PlanOverIntake(lake::Lake& lake, const ingest::Intake& intake, RefreshPlan& plan) {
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
                          lake::DescribeColumnChanges(plan.folder.value().before.value().schema, intake.taken().schema);
}

void FinishFolder(const ingest::FolderChange& folder, const ingest::Intake* intake, const delta::Properties& view,
                  lake::Publication* publication, lake::ViewResult& result) {
  const auto save = [hashes = folder.hashes] {
    hashes->Save();
    return std::vector<std::string>();
  };
  publication != nullptr ? publication->Then(save) : static_cast<void>(save());
  std::vector<std::string> notes = folder.warnings;
  if (intake != nullptr && !lake::IsSensitive(view)) Append(notes, intake->notes());
  for (const std::string& note : notes) result.warnings.push_back(fmt::format("{}: {}", result.name.ToString(), note));
}

}  // namespace mlv::refresh
