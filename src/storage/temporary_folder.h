#pragma once

#include <filesystem>

#include "base/work_folder.h"
#include "storage/place.h"

namespace mlv::storage {

/// A WorkFolder as a place on the local disk.
class TemporaryFolder {
 public:
  TemporaryFolder() = default;
  explicit TemporaryFolder(const std::filesystem::path& parent) : folder_(parent) {}

  const Place& place() const { return place_; }

 private:
  WorkFolder folder_;
  Place place_ = Place::Parse(folder_.path().string());
};

}  // namespace mlv::storage
