#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/files/location.h"
#include "storage/temporary_folder.h"

namespace mlv::lake {

/// Fetches remote files to the local disk, each once. The copies last as long as this does.
class LocalCopies {
 public:
  /// Where each of the files can be read.
  std::vector<std::string> PathsOf(std::span<const FoundFile> files);

 private:
  std::map<std::string, std::string> fetched_;
  std::optional<storage::TemporaryFolder> downloads_;
};

}  // namespace mlv::lake
