#pragma once

#include <string>

#include "report/callouts.h"
#include "report/overview.h"
#include "server/replies.h"

// The nodes of the graph, as the API shows them.
namespace mlv::server {

Json NodeJson(const report::Overview& overview, const lake::GraphNode& node);
std::string LineageJson(const report::Overview& overview);
/// Returns NodeJson together with the node's definition, columns and dependants. Throws kTableNotFound.
Json DetailedNodeJson(lake::Lake& lake, const report::Overview& overview, const lake::ObjectName& name);

Json CalloutsJson(const std::vector<report::Callout>& callouts);

}  // namespace mlv::server
