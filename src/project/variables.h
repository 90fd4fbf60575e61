#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "project/config.h"

// Expands variables. `${name}` stands for a project variable, or else an environment variable. `$${` stands for `${`.
namespace mlv::project {

/// Throws kInvalidProject for a name that has no value.
std::string ExpandText(std::string_view text, const Variables& variables);

/// Expands the variables in SQL. A value is escaped inside quotes or backticks, and inserted as SQL elsewhere. Comments
/// and line numbers stay as they are. Adds an error, with its position, for each name that has no value.
std::string ExpandSql(std::string_view sql, const Variables& variables, std::vector<Error>& errors);

}  // namespace mlv::project
