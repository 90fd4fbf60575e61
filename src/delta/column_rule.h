#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/data_type.h"

namespace mlv::delta {

struct Identity {
  int64_t start = 1;
  int64_t step = 1;
  /// Whether a statement may give values of its own.
  bool takes_values = false;
  /// The last value that was generated.
  std::optional<int64_t> high_water_mark;
};

/// What a column gets where a statement gives it no value. It has at most one of these, in Spark SQL.
struct ColumnRule {
  std::string default_sql;
  std::string generated_sql;
  std::optional<Identity> identity;
};

/// These read and write the annotations in which Delta keeps it.
ColumnRule RuleOf(const Field& column);
void SetRule(Field& column, const ColumnRule& rule);
bool IsAnnotationOfRule(const std::string& key);

}  // namespace mlv::delta
