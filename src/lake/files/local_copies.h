#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/files/location.h"
#include "storage/temporary_folder.h"

namespace mlv::lake {

/// Downloads remote files to the local disk, each once. The copies are deleted with this object.
class LocalCopies {
 public:
  /// Returns a local path for each file, and downloads those that have none yet.
  std::vector<std::string> PathsOf(std::span<const FoundFile> files);

 private:
  std::map<std::string, std::string> fetched_;
  std::optional<storage::TemporaryFolder> downloads_;
};

}  // namespace mlv::lake
