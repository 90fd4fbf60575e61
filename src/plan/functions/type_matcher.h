#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "plan/functions/signature.h"
#include "plan/settings.h"

namespace mlv::plan {

/// Fits the types of one call's arguments to the patterns of one signature.
class TypeMatcher {
 public:
  explicit TypeMatcher(const Settings& settings) : settings_(settings) {}

  /// Widens the pattern's type variables so that they hold `type`, or returns false if they cannot. Call it for every
  /// argument before the first call of Target.
  bool Observe(const TypePattern& pattern, const DataType& type);

  /// Returns the type to which an argument of `type` is cast, or nothing if the pattern does not accept it.
  std::optional<DataType> Target(const TypePattern& pattern, const DataType& type) const;

  /// Returns the type that the pattern of a result, or of a lambda's parameter, stands for in this call.
  DataType Instantiate(const TypePattern& pattern, std::span<const DataType> arguments) const;

 private:
  std::optional<DataType> NestedTarget(const TypePattern& pattern, const DataType& type) const;

  const Settings& settings_;
  std::map<std::string_view, std::vector<DataType>> observed_;
  std::map<std::string_view, DataType> variables_;
};

}  // namespace mlv::plan
