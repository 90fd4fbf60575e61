#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/file_source.h"
#include "lake/lake.h"

// Where the files of a view are.
namespace mlv::lake {

bool IsOutsideLake(std::string_view location);

/// The path of a view's OPTIONS as "Files/...", or else as an absolute path or a URL. A folder's ends with a slash.
std::string NormalizeLocation(const Lake& lake, std::string_view path);

struct FoundFile {
  /// In the spelling of the location.
  std::string path;
  /// What messages and the __filepath__ of its rows show. In a listing it is the path.
  std::string label;
  storage::Place place;
  storage::FileStatus status;
};

/// Throws kInvalidFile unless the file still has its status.
void RequireUnchanged(const FoundFile& file);

/// Tells the first path of each local file from further ones, which hard and symbolic links give it.
class LinkFilter {
 public:
  /// `is_linked` says that the path leads through a symbolic link.
  bool IsFirstPath(const storage::Place& file, bool is_linked);

 private:
  std::set<std::pair<uint64_t, uint64_t>> inodes_;
};

struct FolderListing {
  /// In order of path. A file that links give several paths is here once.
  std::vector<FoundFile> files;
  /// The sorted paths of files that are not hidden, but are of another format or unfinished.
  std::vector<std::string> passed_over;
  bool is_single_file = false;
};

/// Throws kPathNotFound if the folder or the single file is missing, which must not pass for an empty folder.
FolderListing ListLocation(const Lake& lake, const std::string& location, engine::FileFormat format);

}  // namespace mlv::lake
