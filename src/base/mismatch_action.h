#pragma once

#include <cstdint>
#include <string_view>

namespace mlv {

/// What a refresh does about a violated constraint.
enum class MismatchAction : uint8_t {
  kFail,  // Commits nothing.
  kDrop,  // Leaves the row out.
  kWarn,  // Keeps the row.
};

/// Returns the action's SQL keyword.
constexpr std::string_view ActionName(MismatchAction action) {
  if (action == MismatchAction::kDrop) return "DROP";
  return action == MismatchAction::kWarn ? "WARN" : "FAIL";
}

/// The inverse of ActionName. An unknown name gives kFail, so that no bad row can get through.
constexpr MismatchAction ActionNamed(std::string_view name) {
  if (name == "DROP") return MismatchAction::kDrop;
  return name == "WARN" ? MismatchAction::kWarn : MismatchAction::kFail;
}

}  // namespace mlv
