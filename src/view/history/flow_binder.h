#pragma once

#include <map>
#include <string>

#include "lake/fwd.h"
#include "view/history/bound_flows.h"
#include "view/stored_inputs.h"

namespace mlv::view {

struct FlowsToBind {
  lake::ObjectName name;
  const lake::Definition& definition;
  const StoredInputs& stored_inputs;
  /// The offset of each flow's body in the script being run, for the flows that are in it. Errors in those get
  /// positions in the script, and errors in any other flow are located in its own text.
  std::map<std::string, size_t> offsets;
};

struct FlowsQuery {
  /// The table's rows or, if it has no kept rows, the rows to append.
  plan::PlanPtr plan;
  BoundFlows flows;
};

/// Binds the flows of a streaming table, looking tables up in `tables`. Throws kDataAtRisk if the flows cannot continue
/// from the history that the table has.
FlowsQuery BindFlows(lake::Catalog& catalog, plan::Catalog& tables, const FlowsToBind& table);

}  // namespace mlv::view
