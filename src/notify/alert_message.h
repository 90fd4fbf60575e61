#pragma once

#include <string>
#include <vector>

#include "base/alert_rules.h"
#include "lake/run.h"

namespace mlv::notify {

/// What an alert says about one view, task or table.
struct AlertItem {
  lake::ObjectName name;
  /// A phrase that can follow the name and a colon.
  std::string message;
  std::string error_code;
  std::vector<lake::Violations> violations;
  int64_t rows_dropped = 0;
};

/// One message to a webhook, about one kind of event.
struct Alert {
  AlertEvent event = AlertEvent::kFailure;
  std::string lake;
  std::string run_id;
  std::string link;
  std::vector<AlertItem> items;
};

/// Returns a JSON body with the `text` that Slack shows, and with the same facts as fields for programs.
std::string SlackJson(const Alert& alert);
/// Returns a message for Microsoft Teams, with one Adaptive Card.
std::string TeamsJson(const Alert& alert);

}  // namespace mlv::notify
