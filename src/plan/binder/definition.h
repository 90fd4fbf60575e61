#pragma once

#include <string_view>
#include <vector>

#include "plan/expression.h"

namespace mlv::plan {

struct DefinitionArgument {
  std::string_view name;
  ExpressionPtr value;
};

/// Binds a Spark SQL expression that defines a built-in function. Each argument's name in `sql` stands for its value.
ExpressionPtr BindDefinition(std::string_view sql, const std::vector<DefinitionArgument>& arguments,
                             const Settings& settings);

}  // namespace mlv::plan
