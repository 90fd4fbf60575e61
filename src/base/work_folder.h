#pragma once

#include <filesystem>

namespace mlv {

/// A private temporary folder, which is deleted with this object. It stays locked while it is in use, so that the
/// folder of a killed process can be recognized. Creating a work folder deletes such abandoned ones beside it.
class WorkFolder {
 public:
  /// Creates the folder under $TMPDIR. Throws kStorage on failure.
  WorkFolder();
  explicit WorkFolder(const std::filesystem::path& parent);
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  /// Returns the folder's absolute path.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace mlv
