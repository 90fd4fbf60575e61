#pragma once

#include <cstdint>

#include "plan/expression.h"

namespace mlv::plan {

/// What a result depends on besides its inputs. The values are ordered from the most stable to the least.
enum class Volatility : uint8_t {
  kImmutable,
  kDate,    // current_date
  kClock,   // current_timestamp
  kRandom,  // rand, uuid
};

/// These return the greatest volatility of any function that is called, including in subqueries.
Volatility VolatilityOf(const ExpressionPtr& expression);
Volatility VolatilityOf(const PlanPtr& plan);

}  // namespace mlv::plan
