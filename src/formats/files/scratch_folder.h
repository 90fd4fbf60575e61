#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/work_folder.h"

namespace mlv::formats {

using ByteSink = std::function<void(std::string_view)>;

/// A folder of temporary files, which are deleted with this object. It is made on first use, for this user alone.
class ScratchFolder {
 public:
  /// Makes a file of what `produce` passes to its sink, and returns its path.
  std::string Write(const std::function<void(const ByteSink&)>& produce);

 private:
  std::optional<WorkFolder> folder_;
  size_t file_count_ = 0;
};

}  // namespace mlv::formats
