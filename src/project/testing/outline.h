#pragma once

#include <set>

#include "lake/graph.h"
#include "project/project.h"

// What reads what in a project, from its text alone. Without a lake, a view that reads an undeclared table cannot be
// bound.
namespace mlv::project::testing {

/// Has the declared tables and views, all that they name, and the `others`. Every node passes for a materialized view,
/// so that selectors choose plain views and tables too.
lake::Graph OutlineOf(const Project& project, lake::Lake& lake, const std::set<lake::ObjectName>& others);

/// Null unless the project declares a table or a view of either kind by this name.
const Declaration* FindDeclaration(const Project& project, const lake::ObjectName& name);
/// Null for a table, for a streaming table, and for a view of files that has none.
ast::QueryPtr QueryOf(const Declaration& declaration);
/// That, and those of a streaming table's flows.
std::vector<ast::QueryPtr> QueriesOf(const Declaration& declaration);
bool ReadsFiles(const Declaration& declaration);

}  // namespace mlv::project::testing
