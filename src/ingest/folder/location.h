#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/file_source.h"
#include "lake/lake.h"

// Where the files of a view are.
namespace mlv::ingest {

bool IsOutsideLake(std::string_view location);

/// The path of a view's OPTIONS as "Files/...", or else as an absolute path or a URL. A folder's ends with a slash.
std::string NormalizeLocation(const lake::Lake& lake, std::string_view path);

struct FoundFile {
  /// In the spelling of the location. It is the value of __filepath__.
  std::string path;
  storage::Place place;
  storage::FileStatus status;
};

struct FolderListing {
  /// In order of path.
  std::vector<FoundFile> files;
  /// The paths of files that are not hidden, but are of another format or unfinished.
  std::vector<std::string> passed_over;
  bool is_single_file = false;
};

/// Throws kPathNotFound if the folder or the single file is missing, which must not pass for an empty folder.
FolderListing ListLocation(const lake::Lake& lake, const std::string& location, engine::FileFormat format);

}  // namespace mlv::ingest
