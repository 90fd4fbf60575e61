#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/alert_rules.h"
#include "base/trigger.h"
#include "sql/expression.h"

// The syntax tree of the statements about schedules, tasks and webhooks.
namespace mlv::ast {

enum class AutomationKind : uint8_t { kSchedule, kTask, kWebhook };

struct NewName {
  QualifiedName name;
  bool or_replace = false;
  bool if_not_exists = false;
};

struct CreateSchedule {
  NewName name;
  std::vector<std::string> selectors;
  Trigger trigger;
  std::optional<std::string> time_zone;
  std::optional<std::string> start;
  std::optional<std::string> end;
  bool is_full = false;
  bool is_atomic = false;
};

struct AlterSchedule {
  QualifiedName name;
  bool is_enabled = false;
};

/// `CREATE TASK`. Exactly one of `sql` and `command` is given.
struct CreateTask {
  NewName name;
  std::vector<QualifiedName> reads;
  std::vector<QualifiedName> writes;
  std::vector<std::string> folders;
  std::string comment;
  std::vector<Property> properties;
  std::string sql;
  std::string command;
};

struct CreateWebhook {
  NewName name;
  std::string url;
  std::vector<std::string> selectors;
  AlertRules rules;
  std::optional<bool> is_for_teams;
};

struct DropAutomation {
  AutomationKind kind = AutomationKind::kSchedule;
  bool if_exists = false;
  QualifiedName name;
};

struct ShowAutomation {
  AutomationKind kind = AutomationKind::kSchedule;
};

}  // namespace mlv::ast
