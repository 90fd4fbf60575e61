#pragma once

#include <set>
#include <string>
#include <vector>

#include "sql/query.h"

namespace mlv::sql {

/// Returns the tables and views that a query names at any depth, including in `rejected_rows`, but not its own common
/// tables. It looks only at the syntax, so it works where the query cannot be bound.
std::vector<ast::QualifiedName> TablesNamedIn(const ast::Query& query);

/// Returns the names of the functions that a query calls at any depth, in lower case.
std::set<std::string> FunctionsCalledIn(const ast::Query& query);

/// Returns the files that a query reads at any depth.
std::vector<ast::FileRead> FilesNamedIn(const ast::Query& query);

}  // namespace mlv::sql
