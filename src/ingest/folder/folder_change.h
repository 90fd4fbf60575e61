#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"
#include "lake/record.h"

namespace mlv::ingest {

/// What a refresh would take from a view's files now.
struct FolderChange {
  FolderSettings settings;
  /// The view's folder, and what its last refresh took.
  storage::Place view;
  std::optional<lake::Taken> before;
  std::shared_ptr<FileHashes> hashes;

  /// Whether all rows that were taken go, and all files are read.
  bool rereads = false;
  /// Then: the files whose rows APPEND_ONLY had kept, and that cannot be read again.
  std::vector<std::string> lost;
  std::vector<FoundFile> to_take;
  /// Otherwise: the paths whose rows go, and the files whose rows stay.
  std::vector<std::string> to_remove;
  std::vector<lake::ListedFile> kept;

  /// Can follow the location, such as "has 2 new files".
  std::string description = "unchanged";
  /// Whole sentences.
  std::vector<std::string> warnings;

  bool empty() const { return !rereads && to_take.empty() && to_remove.empty(); }
};

enum class Reread : uint8_t { kIfNeeded, kAlways };

/// Lists the files, and reads only those whose size or times are not as they were. `before` is empty for a new view.
/// Throws kPathNotFound, or kInvalidFile for a file that was rewritten where the view's modes forbid that.
FolderChange CompareFolder(const lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           std::optional<lake::Taken> before, Reread reread);

}  // namespace mlv::ingest
