#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "lake/run.h"

namespace mlv::notify {

/// A view that is further behind its sources than its target lag allows.
struct MissedLag {
  lake::ObjectName view;
  int64_t target_seconds = 0;
  int64_t behind_seconds = 0;
};

/// What there may be to tell.
struct AlertFacts {
  std::span<const lake::RunResult> runs;
  /// Only the scheduler knows these.
  std::optional<std::vector<MissedLag>> missed_lags;
  int64_t now_micros = 0;
};

/// Sends each webhook what it wants to know of these, and of sources that are too old. Trouble that goes on is told
/// once. Gives what could not be sent, for a warning: that is no reason for anything to fail.
std::vector<std::string> TellWebhooks(lake::Lake& lake, const AlertFacts& facts);

/// Stores the console's address, so that the alerts of any process can link to it.
void StoreConsoleUrl(const lake::Lake& lake, const std::string& url);

}  // namespace mlv::notify
