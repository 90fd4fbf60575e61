#pragma once

#include <string>

#include "lake/definition.h"
#include "lake/record.h"
#include "sql/flow.h"

// The flows in the definition of a streaming table, and how far they have come.
namespace mlv::lake {

ast::Flow ParseFlow(const Flow& flow);

/// "the flow `name`", or "the query" for the one that has no name.
std::string DescribeFlow(const Flow& flow);

/// Adds a flow to a streaming table, in place of any of that name. Throws kInvalidQuery where the two cannot go
/// together.
void AddFlow(Definition& table, Flow flow);
/// Removes the flow of this name, and says whether there was one.
bool RemoveFlow(Definition& table, const std::string& name);
/// The table's flows, among them the one with REPLACE WHERE that its definition keeps as its query.
std::vector<Flow> FlowsOf(const Definition& table);

/// Gives each flow an entry in the record's history. One that has merely been renamed goes on where it was.
void EnterFlows(const Definition& table, Record& record);
/// Whether it has ONCE, and has run.
bool IsDone(const Flow& flow, const std::optional<Record>& record);

}  // namespace mlv::lake
