#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/store.h"

namespace mlv::storage {

/// What listings have shown, to save asking again. Safe to share between threads.
class ListingMemory {
 public:
  /// These take the place of all that was known of the folder's files, which may have been those of a table that is
  /// gone.
  void NoteFiles(const std::string& folder, const std::vector<Entry>& entries);
  std::optional<FileStatus> FindFile(const std::string& path) const;

  void NoteFolders(const std::string& parent, const std::vector<Entry>& entries);
  void NoteFolder(const std::string& path);
  /// Whether it was seen a moment ago.
  bool HasFolder(const std::string& path) const;

  /// A file, or a folder with all below it.
  void Forget(const std::string& path);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, FileStatus> files_;
  /// With when each was seen, in milliseconds since 1970.
  std::map<std::string, int64_t> folders_;
};

}  // namespace mlv::storage
