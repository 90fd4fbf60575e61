#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lake/definition.h"

// The SQL with which the console asks what a view's rules catch. A refresh judges them in its own way.
namespace mlv::server {

/// USE and SET, after which a query means what it does in the view.
std::string SettingsSql(const lake::Definition& view);

/// The condition of a CHECK, which is FALSE for NULL. Empty for other rules.
std::optional<std::string> ConditionOfCheck(std::string_view rule);

/// The rows of `relation` that break a rule. Empty for a DROP LIMIT. The query does not bind for a CHECK that has
/// aggregates, or columns that the relation lacks.
std::optional<std::string> ViolatingRowsSql(std::string_view rule, const std::string& relation);

}  // namespace mlv::server
