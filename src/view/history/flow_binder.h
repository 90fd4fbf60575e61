#pragma once

#include <map>
#include <string>

#include "lake/catalog.h"
#include "view/history/bound_flows.h"
#include "view/holdings.h"

namespace mlv::view {

/// The one column of a streaming table that has neither a flow nor a list of columns yet.
inline constexpr const char* kNoFlowColumn = "__no_flow_yet";

struct FlowsToBind {
  lake::ObjectName name;
  const lake::Definition& definition;
  const Holdings& holdings;
  /// For each flow that stands in the script being run: where its body starts. Errors in it get positions there, and
  /// errors in any other are located in its own text.
  std::map<std::string, size_t> offsets;
};

struct FlowsQuery {
  /// The table's rows or, if nothing is kept, those to append.
  plan::PlanPtr plan;
  BoundFlows flows;
};

/// Tables are looked up in `tables`. Throws kDataAtRisk if the flows cannot go on from the history that the table has.
FlowsQuery BindFlows(lake::Catalog& catalog, plan::Catalog& tables, const FlowsToBind& table);

}  // namespace mlv::view
