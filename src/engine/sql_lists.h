#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "plan/expression.h"

// Lists and clauses that DuckDB and Spark spell alike.
namespace mlv::engine {

using Texts = std::vector<std::string>;

std::string CommaList(const Texts& items);

/// Returns an item of ORDER BY, such as "key ASC NULLS FIRST".
std::string OrderSql(const std::string& key, plan::SortOrder order);

/// Returns a WITH clause with a trailing space, or "" if there are no definitions.
std::string WithClauseSql(const Texts& definitions);

/// Returns a GROUP BY clause with a leading space, or "" if there is nothing to group by. `sets` hold positions in
/// `keys`.
std::string GroupBySql(const Texts& keys, const std::vector<std::vector<size_t>>& sets);

}  // namespace mlv::engine
