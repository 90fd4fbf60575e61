#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mlv::storage {

/// The folder of one kind of cache, in $MLV_CACHE_DIR or else in mlv/ under $XDG_CACHE_HOME or ~/.cache. The path is
/// empty if none of these is known.
std::filesystem::path CacheFolder(std::string_view kind);

/// A file name that stands for any text.
std::string CacheName(std::string_view text);

/// Makes the folder if it is missing, for this user alone, since caches hold values of rows. Returns whether it can be
/// written.
bool PreparePrivateFolder(const std::filesystem::path& folder);

}  // namespace mlv::storage
