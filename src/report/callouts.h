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

/// Returns "repeated_failure", "slowdown", "always_rebuilds", "row_count" or "null_share".
std::string_view CalloutName(CalloutKind kind);

struct Callout {
  CalloutKind kind = CalloutKind::kRepeatedFailure;
  lake::ObjectName view;
  /// The message starts in lower case, and has no full stop.
  std::string message;
  /// The last run that shows the pattern.
  std::string run_id;
};

/// Finds the patterns in `entries`, which must be oldest first. The result is ordered by kind, and then by view.
std::vector<Callout> FindCallouts(std::span<const runs::ViewEntry> entries);

/// Returns the callouts over the report's period, for those of its views that still exist.
std::vector<Callout> ReadCallouts(lake::Lake& lake, const Report& report);

}  // namespace mlv::report
