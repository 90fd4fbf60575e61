#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace mlv::formats {

/// The last stage of a load.
inline constexpr std::string_view kWritingStage = "writing";

struct Progress {
  /// Such as "checking" or "writing".
  std::string_view stage;
  /// The work that is done, in bytes or files.
  int64_t done = 0;
  /// All of the stage's work, or 0 if that is not known.
  int64_t total = 0;
};

/// Called often, from any thread but one at a time, for as long as the input's rows are read.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace mlv::formats
