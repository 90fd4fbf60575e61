#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lake/definition.h"

// The SQL with which the console finds the rows that break a view's rules. A refresh does not use it.
namespace mlv::server {

/// Returns the USE and SET statements after which a query means what it does in the view.
std::string SettingsSql(const lake::Definition& view);

/// Returns the condition of a CHECK rule, with NULL turned into FALSE, or nothing for any other rule.
std::optional<std::string> ConditionOfCheck(std::string_view rule);

/// Returns a query for the rows of `relation` that break a rule, or nothing for a DROP LIMIT. The query fails to bind
/// if a CHECK has aggregates, or columns that the relation lacks.
std::optional<std::string> ViolatingRowsSql(std::string_view rule, const std::string& relation);

}  // namespace mlv::server
