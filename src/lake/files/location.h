#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/file_source.h"
#include "lake/fwd.h"
#include "storage/place.h"

// Resolving the path that a view of files names, and listing the files there.
namespace mlv::lake {

bool IsOutsideLake(std::string_view location);

/// Normalises a path from a view's OPTIONS to "Files/...", an absolute path or a URL. A folder's path ends with a
/// slash.
std::string NormalizeLocation(const Lake& lake, std::string_view path);

struct FoundFile {
  /// The file's path, spelled as its location is.
  std::string path;
  /// The name that messages and the __filepath__ of the file's rows show. In a listing it equals `path`.
  std::string label;
  storage::Place place;
  storage::FileStatus status;
};

/// Throws kInvalidFile if the file's status is no longer `file.status`.
void RequireUnchanged(const FoundFile& file);

/// Detects further paths to a local file that was already seen, which hard and symbolic links give it.
class LinkFilter {
 public:
  /// `is_linked` says that the path leads through a symbolic link.
  bool IsFirstPath(const storage::Place& file, bool is_linked);

 private:
  std::set<std::pair<uint64_t, uint64_t>> inodes_;
};

struct FolderListing {
  /// The data files, sorted by path. A file that links give several paths appears once.
  std::vector<FoundFile> files;
  /// The sorted paths of files that are not hidden, but are of another format or unfinished.
  std::vector<std::string> passed_over;
  bool is_single_file = false;
};

/// Lists the files at a normalised location. Throws kPathNotFound if the folder or the single file is missing, which
/// must not be mistaken for an empty folder.
FolderListing ListLocation(const Lake& lake, const std::string& location, engine::FileFormat format);

}  // namespace mlv::lake
