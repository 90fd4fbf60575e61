#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/input.h"
#include "storage/temporary_folder.h"

namespace mlv::formats {

/// The input of a load, whose paths may be URLs. Remote files are downloaded to the local disk, and deleted with this
/// object.
class LoadInput {
 public:
  /// Lists files as ListInputFiles does. A file's label is its path or URL.
  std::vector<InputPath> List(const std::vector<std::string>& paths, std::optional<engine::FileFormat> format,
                              std::vector<std::string>& notes);

 private:
  std::string Mirror(const std::string& url);
  std::string WithUrls(std::string text) const;

  std::optional<storage::TemporaryFolder> folder_;
  /// The buckets, whose mirrors are the folders 0, 1 and so on.
  std::vector<storage::Place> buckets_;
};

}  // namespace mlv::formats
