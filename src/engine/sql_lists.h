#pragma once

#include <cstddef>
#include <string>
#include <vector>

// Lists that DuckDB and Spark spell alike.
namespace mlv::engine {

using Texts = std::vector<std::string>;

std::string CommaList(const Texts& items);

/// Returns a GROUP BY clause with a leading space, or "" if there is nothing to group by. `sets` hold positions in
/// `keys`.
std::string GroupBySql(const Texts& keys, const std::vector<std::vector<size_t>>& sets);

}  // namespace mlv::engine
