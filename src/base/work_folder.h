#pragma once

#include <filesystem>

namespace mlv {

/// A new folder for temporary files, which only this user can read. It is deleted with this object. It is also locked
/// for as long, so that the folder of a killed process can be told from one in use: making a work folder deletes the
/// abandoned ones beside it.
class WorkFolder {
 public:
  /// Under $TMPDIR. Throws kStorage if the folder cannot be made.
  WorkFolder();
  explicit WorkFolder(const std::filesystem::path& parent);
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace mlv
