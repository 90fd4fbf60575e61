#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace mlv {

/// Returns an environment variable, or nothing if it is unset or empty.
inline std::optional<std::string> FromEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace mlv
