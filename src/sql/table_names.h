#pragma once

#include <set>
#include <string>
#include <vector>

#include "sql/query.h"

namespace mlv::sql {

/// The tables and views that a query names at any depth, also in `rejected_rows`, but not its own common tables. For
/// where the columns that binding needs are not known.
std::vector<ast::QualifiedName> TablesNamedIn(const ast::Query& query);

/// The names of the functions that it calls, as ast::Call has them.
std::set<std::string> FunctionsCalledIn(const ast::Query& query);

/// The files that a query names, likewise.
std::vector<ast::FileRead> FilesNamedIn(const ast::Query& query);

}  // namespace mlv::sql
