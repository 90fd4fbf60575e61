#pragma once

#include <vector>

#include "server/api.h"

// Microsoft Fabric's REST routes for materialized lake views.
namespace mlv::server::fabric {

std::vector<Route> Routes();
/// Refuses a path that names a type of item or of job that a lake does not have.
void CheckPath(const Call& call);
/// Writes a refusal as Fabric's error body, with Fabric's error code where there is an equivalent.
Response FabricRefusal(const Refusal& refusal);

}  // namespace mlv::server::fabric
