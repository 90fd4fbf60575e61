#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lake/fwd.h"
#include "lake/object.h"

// Limits on how stale a table or view may get. Durations are in seconds.
namespace mlv::lake {

/// Reads the property mlv.targetLag, which says how far a view may fall behind its sources before the scheduler
/// refreshes it. Throws kInvalidProperty.
std::optional<int64_t> TargetLagOf(const delta::Properties& view);
/// Reads the property mlv.maxAge, which says how long a table or view may go without a change to its rows. Throws
/// kInvalidProperty.
std::optional<int64_t> MaxAgeOf(const delta::Properties& source);

struct SourceAge {
  ObjectName name;
  int64_t max_age = 0;
  /// The time of the last change to the source's rows, in microseconds since 1970.
  int64_t changed_micros = 0;
  bool is_overdue = false;
};

/// Compares the source's last change with its mlv.maxAge. Returns nothing if it has no valid limit, or stores no rows.
std::optional<SourceAge> AgeOf(Lake& lake, const Object& source, int64_t now_micros);
/// Returns a text such as "its rows last changed 3 hours ago, and may get 2 hours old".
std::string DescribeOverdue(const SourceAge& age, int64_t now_micros);

}  // namespace mlv::lake
