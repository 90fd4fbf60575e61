#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/run.h"

namespace mlv::notify {

/// A view that is further behind its sources than its target lag allows.
struct MissedLag {
  lake::ObjectName view;
  int64_t target_seconds = 0;
  int64_t behind_seconds = 0;
};

/// The events about which webhooks may be alerted.
struct AlertFacts {
  std::span<const lake::RunResult> runs;
  /// The views that have missed their target lag. Only the scheduler knows them, so other callers leave this unset.
  std::optional<std::vector<MissedLag>> missed_lags;
  int64_t now_micros = 0;
};

/// Sends each webhook the alerts that it subscribes to, about `facts` and about sources that are too old. An ongoing
/// problem is reported only once. Returns a warning for each delivery that failed, which must not fail a run.
std::vector<std::string> NotifyWebhooks(lake::Lake& lake, const AlertFacts& facts);

/// Stores the console's address, so that the alerts of any process can link to it.
void StoreConsoleUrl(const lake::Lake& lake, const std::string& url);

}  // namespace mlv::notify
