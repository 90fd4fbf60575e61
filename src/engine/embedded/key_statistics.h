#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "duck/fwd.h"
#include "plan/plan.h"

namespace mlv::engine {

struct KeyProfile {
  double rows = 0;
  /// For each key, the probability that two given rows have the same value of it: 1 / rows if the key is unique.
  std::vector<double> match_chances;
};

/// Measures the selectivity of join keys. Delta's statistics have no distinct counts, so it reads the keys' columns.
class KeyStatistics {
 public:
  /// With `sample_rows`, it reads only that many rows of each table.
  KeyStatistics(duck::Database& database, int64_t clock_micros, std::optional<int64_t> sample_rows = {})
      : database_(database), clock_micros_(clock_micros), sample_rows_(sample_rows) {}

  /// Estimates the plan's rows from the tables' logs, as if filters kept every row.
  double EstimateRows(const plan::PlanPtr& node);

  /// Measures the keys over the plan's rows. A filtered table is read once for all keys. For any other plan, each key
  /// is traced to its tables, so no join or aggregate is computed. A key that cannot be traced matches every row.
  KeyProfile Profile(const plan::PlanPtr& node, const std::vector<plan::Expressions>& keys);

 private:
  double CountRows(const plan::Plan& node);
  double TraceKey(const plan::PlanPtr& node, const plan::Expressions& key);
  double TraceKeyToInputs(const plan::Plan& node, const plan::Expressions& key);
  std::optional<KeyProfile> Measure(const plan::PlanPtr& node, const std::vector<plan::Expressions>& keys);

  duck::Database& database_;
  int64_t clock_micros_;
  std::optional<int64_t> sample_rows_;
  std::map<plan::PlanPtr, double> rows_;
  /// How many more tables may be read for the key that is being traced.
  int tables_left_ = 0;
};

}  // namespace mlv::engine
