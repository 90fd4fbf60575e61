#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ingest/folder/location.h"
#include "lake/documents.h"
#include "storage/temporary_folder.h"

namespace mlv::ingest {

/// The hashes of a view's files. A cache in the view's folder remembers each for as long as the file's size and times
/// stay the same, so a file that was taken is not read again. Without the cache a refresh is slower, and still right.
class FileHashes {
 public:
  static constexpr const char* kCacheName = "hashes.json";

  explicit FileHashes(const storage::Place& view);

  const std::string& Of(const FoundFile& file);
  /// Whether the last refresh did not see this content under this path.
  bool IsNew(const FoundFile& file);

  /// Where the files can be read on the local disk, for as long as this lasts. Remote ones are fetched once, so the
  /// bytes that are read are those that were hashed.
  std::vector<std::string> LocalPaths(std::span<const FoundFile> files);

  /// Stores those that were asked for, if any is new. A failure does no harm, and is not reported.
  void Save() const;

 private:
  storage::Place cache_;
  std::map<std::string, lake::ListedFile> cached_;
  std::map<std::string, lake::ListedFile> used_;
  bool has_new_ = false;
  std::optional<storage::TemporaryFolder> downloads_;
  std::map<std::string, std::string> fetched_;
};

}  // namespace mlv::ingest
