#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mlv::storage {

/// Returns the folder for one kind of cache, under $MLV_CACHE_DIR, $XDG_CACHE_HOME/mlv or ~/.cache/mlv. The path is
/// empty if none of these is set.
std::filesystem::path CacheFolder(std::string_view kind);

/// Hashes any text to a name that is safe for a file.
std::string CacheName(std::string_view text);

/// Makes the folder if it is missing, for this user alone, since caches hold values of rows. Returns whether it can be
/// written.
bool PreparePrivateFolder(const std::filesystem::path& folder);

}  // namespace mlv::storage
