#pragma once

#include <string>

#include "lake/definition.h"
#include "lake/record.h"
#include "sql/flow.h"

// The flows in the definition of a streaming table, and how far they have come.
namespace mlv::lake {

ast::Flow ParseFlow(const Flow& flow);

/// Returns "the flow `name`", or "the query" for the flow without a name.
std::string DescribeFlow(const Flow& flow);

/// Adds a flow to a streaming table, replacing any of the same name. Throws kInvalidQuery if a flow with REPLACE WHERE
/// would not be the only one, or has ONCE.
void AddFlow(Definition& table, Flow flow);
/// Removes the flow of this name, and says whether there was one.
bool RemoveFlow(Definition& table, const std::string& name);
/// Returns the table's flows, including one with REPLACE WHERE, which the definition stores as its query.
std::vector<Flow> FlowsOf(const Definition& table);

/// Gives each flow an entry in the record's history. A flow that was only renamed keeps its progress.
void RegisterFlows(const Definition& table, Record& record);
/// Whether the flow has ONCE, and has run.
bool IsDone(const Flow& flow, const std::optional<Record>& record);

}  // namespace mlv::lake
