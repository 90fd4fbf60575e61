#include "cli/lake_location.h"

#include <cstdlib>

#include "lake/lake.h"
#include "notify/open_lineage.h"

namespace mlv::cli {

std::shared_ptr<lake::Lake> OpenLake(const Invocation& invocation) {
  if (invocation.open_lake) return invocation.open_lake;
  return OpenLake(project::FindTarget(invocation.place), invocation);
}

std::shared_ptr<lake::Lake> OpenExistingLake(const Invocation& invocation) {
  std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  lake->RequireExists();
  return lake;
}

std::unique_ptr<lake::Lake> OpenLake(const project::Target& target, const Invocation& invocation) {
  // An environment variable also reaches the runs that a server starts.
  if (!target.open_lineage.empty()) setenv(notify::kOpenLineageVariable, target.open_lineage.c_str(), 0);
  return project::OpenLake(target, invocation.database);
}

}  // namespace mlv::cli
