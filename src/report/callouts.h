#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"
#include "runs/ledger.h"

// Patterns in a view's refreshes that somebody should look at.
namespace mlv::report {

enum class CalloutKind : uint8_t { kRepeatedFailure, kSlowdown, kAlwaysRebuilds, kRowCount, kNullShare };

/// "repeated_failure", "slowdown", "always_rebuilds", "row_count" or "null_share".
std::string_view CalloutName(CalloutKind kind);

struct Callout {
  CalloutKind kind = CalloutKind::kRepeatedFailure;
  lake::ObjectName view;
  /// Starts in lower case, with no full stop.
  std::string message;
  /// The last run that shows it.
  std::string run_id;
};

/// `entries` are oldest first. The result is by kind, and then by view.
std::vector<Callout> FindCallouts(std::span<const runs::ViewEntry> entries);

/// For those of the report's views that still exist, over its period.
std::vector<Callout> ReadCallouts(lake::Lake& lake, const Report& report);

}  // namespace mlv::report
