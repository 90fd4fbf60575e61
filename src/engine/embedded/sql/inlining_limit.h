#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

#include "duck/fwd.h"
#include "plan/plan.h"

namespace mlv::engine {

/// DuckDB moves a filter below a projection by putting each column's expression in the column's place. Down a chain of
/// projections that each read a column twice, the filter doubles at every step. This keeps track of how long each
/// column's text would grow, and stops filters at a column where that is too long.
class InliningLimit {
 public:
  explicit InliningLimit(duck::Database& database) : database_(database) {}

  /// Returns the SQL to select for `column`: `value`, behind a barrier to filters if it would grow too long when
  /// inlined. The columns that `value` reads must have been defined before.
  std::string Define(const plan::Column& column, std::string value);
  /// Notes that `column` takes its values from `source`, as a union's column does from each branch.
  void Inherit(const plan::Column& column, plan::ColumnId source);

 private:
  size_t InheritedLength(const std::string& value) const;

  duck::Database& database_;
  std::unordered_map<plan::ColumnId, size_t> lengths_;
};

}  // namespace mlv::engine
