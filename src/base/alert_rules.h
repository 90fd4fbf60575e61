#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string_view>

namespace mlv {

enum class AlertEvent : uint8_t { kFailure, kRecovery, kSuccess, kMissedLag, kStaleSource, kDroppedRows };

/// The name of each AlertEvent, in the order of the enumerators.
inline constexpr std::array<std::string_view, 6> kAlertEventNames = {"failure",    "recovery",     "success",
                                                                     "missed_lag", "stale_source", "dropped_rows"};

/// Selects the events that are sent to a webhook.
struct AlertRules {
  std::set<AlertEvent> events{AlertEvent::kFailure, AlertEvent::kRecovery, AlertEvent::kMissedLag,
                              AlertEvent::kStaleSource};
  /// kDroppedRows fires when a refresh drops more than this many rows, or this percentage if `is_percent` is set.
  double most_dropped = 0;
  bool is_percent = false;
};

}  // namespace mlv
