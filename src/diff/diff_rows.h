#pragma once

#include <cstdint>
#include <vector>

#include "diff/diff.h"
#include "engine/engine.h"

namespace mlv::diff {

int64_t CountRowsOf(engine::Engine& engine, const plan::TablePtr& table);

/// Compares the rows of two tables in the columns that both have.
class RowComparison {
 public:
  RowComparison(engine::Engine& engine, const plan::TablePtr& before, const plan::TablePtr& after);

  /// There must be some for the rest to be called.
  Schema columns() const { return plan::SchemaOf(*after_); }

  /// Whether neither side has two rows with one key. NULL counts as a value.
  bool IsUnique(const std::vector<size_t>& key) const;
  /// The key must be unique.
  RowChanges ByKey(const std::vector<size_t>& key, int64_t most_rows) const;
  RowChanges AsBags(int64_t most_rows) const;

 private:
  /// For each condition, the sum of `amount` over the rows for which it holds.
  std::vector<int64_t> Totals(const plan::PlanPtr& rows, const plan::ExpressionPtr& amount,
                              const plan::Expressions& conditions) const;
  std::vector<Row> FirstRows(const plan::PlanPtr& rows, const plan::Columns& order, const plan::Columns& shown,
                             int64_t count) const;

  engine::Engine* engine_;
  plan::PlanPtr before_;
  plan::PlanPtr after_;
};

}  // namespace mlv::diff
