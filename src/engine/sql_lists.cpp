#include "engine/sql_lists.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mlv::engine {

std::string CommaList(const Texts& items) { return fmt::to_string(fmt::join(items, ", ")); }

std::string OrderSql(const std::string& key, plan::SortOrder order) {
  return fmt::format("{} {} NULLS {}", key, order.descending ? "DESC" : "ASC", order.nulls_first ? "FIRST" : "LAST");
}

std::string WithClauseSql(const Texts& definitions) {
  return definitions.empty() ? "" : "WITH " + CommaList(definitions) + " ";
}

std::string GroupBySql(const Texts& keys, const std::vector<std::vector<size_t>>& sets) {
  if (sets.empty()) return keys.empty() ? "" : " GROUP BY " + CommaList(keys);
  Texts written;
  for (const std::vector<size_t>& set : sets) {
    Texts members;
    for (const size_t key : set) members.push_back(keys[key]);
    written.push_back("(" + CommaList(members) + ")");
  }
  return fmt::format(" GROUP BY GROUPING SETS ({})", CommaList(written));
}

}  // namespace mlv::engine
