#pragma once

#include <cstdint>
#include <vector>

#include "diff/diff.h"
#include "engine/fwd.h"
#include "plan/plan.h"

namespace mlv::diff {

int64_t CountRowsOf(engine::Engine& engine, const plan::TablePtr& table);

/// Compares the rows of two tables in the columns that both have.
class RowComparison {
 public:
  RowComparison(engine::Engine& engine, const plan::TablePtr& before, const plan::TablePtr& after);

  /// Returns the columns that both tables have. The other methods require at least one.
  Schema columns() const { return plan::SchemaOf(*after_); }

  /// Returns whether the key is unique on both sides. NULL counts as a value.
  bool IsUnique(const std::vector<size_t>& key) const;
  /// Pairs the rows by a key, which must be unique.
  RowChanges ByKey(const std::vector<size_t>& key, int64_t most_rows) const;
  RowChanges AsBags(int64_t most_rows) const;

 private:
  /// Returns, for each condition, the sum of `amount` over the rows that meet it.
  std::vector<int64_t> Totals(const plan::PlanPtr& rows, const plan::ExpressionPtr& amount,
                              const plan::Expressions& conditions) const;
  std::vector<Row> FirstRows(const plan::PlanPtr& rows, const plan::Columns& order, const plan::Columns& shown,
                             int64_t count) const;

  engine::Engine* engine_;
  plan::PlanPtr before_;
  plan::PlanPtr after_;
};

}  // namespace mlv::diff
