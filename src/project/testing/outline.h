#pragma once

#include <set>

#include "lake/graph.h"
#include "project/project.h"

// A project's dependency graph, found from its SQL text without binding. Unit tests have no lake, so they cannot bind a
// view that reads an undeclared table.
namespace mlv::project::testing {

/// Returns a graph of the declared tables and views, everything that they name, and `others`. Every node is marked as a
/// materialized view, so that selectors match plain views and tables too.
lake::Graph OutlineOf(const Project& project, lake::Lake& lake, const std::set<lake::ObjectName>& others);

/// Returns the declaration of a table, plain view or materialized view. Returns null for a task or an undeclared name.
const Declaration* FindDeclaration(const Project& project, const lake::ObjectName& name);
/// Returns a view's query, or null for a table, a streaming table, or a view of files without a query.
ast::QueryPtr QueryOf(const Declaration& declaration);
/// Returns a view's query and the queries of its flows.
std::vector<ast::QueryPtr> QueriesOf(const Declaration& declaration);
bool ReadsFiles(const Declaration& declaration);

}  // namespace mlv::project::testing
