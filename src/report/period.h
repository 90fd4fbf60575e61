#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mlv::report {

inline constexpr int64_t kDefaultDays = 30;

/// A half-open interval of time, which includes its start and not its end.
struct Period {
  int64_t from_micros = 0;
  int64_t until_micros = 0;
  /// Whether the user gave neither end.
  bool is_default = false;
};

/// Each end is a day, a timestamp, or a span back from now such as "7d". A day that ends the period is included in it.
/// By default the period ends now and lasts kDefaultDays. Throws kUsage.
Period ParsePeriod(const std::optional<std::string>& since, const std::optional<std::string>& until,
                   int64_t now_micros);

}  // namespace mlv::report
