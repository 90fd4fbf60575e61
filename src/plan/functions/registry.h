#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/functions/function.h"

namespace mlv::plan {

using FunctionTable = std::span<const FunctionSpec>;

/// The functions under one heading of the reference page.
struct FunctionFamily {
  std::string_view title;
  FunctionTable functions;
};

std::span<const FunctionFamily> FunctionFamilies();

/// Finds a function, internal ones included, by its name or an alias in lower case. Returns null if there is none.
const FunctionSpec* FindFunction(std::string_view name);

/// The function's name, then its aliases.
std::vector<std::string> NamesOf(const FunctionSpec& function);

/// Every name that users can call, sorted. Operators are not among them.
std::vector<std::string> FunctionNames();

}  // namespace mlv::plan
