#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/store.h"

namespace mlv::storage {

/// Caches what listings have shown, to save requests. Thread-safe.
class ListingCache {
 public:
  /// Replaces all that is cached about the folder's files, since the old entries may belong to a dropped table.
  void NoteFiles(const std::string& folder, const std::vector<Entry>& entries);
  std::optional<FileStatus> FindFile(const std::string& path) const;

  void NoteFolders(const std::string& parent, const std::vector<Entry>& entries);
  void NoteFolder(const std::string& path);
  /// Whether the folder was seen in the last half minute.
  bool HasFolder(const std::string& path) const;

  /// Forgets a file, or a folder and everything below it.
  void Forget(const std::string& path);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, FileStatus> files_;
  /// When each folder was last seen, in milliseconds since 1970.
  std::map<std::string, int64_t> folders_;
};

}  // namespace mlv::storage
