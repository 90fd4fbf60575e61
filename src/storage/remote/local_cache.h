#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Copies of remote files that never change, in $MLV_CACHE_DIR or else mlv/ under $XDG_CACHE_HOME or ~/.cache. Processes
// share it, and it may be deleted at any time. Where it cannot be written, nothing is kept, and nothing fails.
namespace mlv::storage {

/// `name` is any text.
std::optional<std::string> ReadCached(std::string_view name);
void WriteCached(std::string_view name, std::string_view bytes);

/// The path of an entry, which `fetch` writes to the path that it is given unless the cache has it.
std::string CachedFile(std::string_view name, const std::function<void(const std::string&)>& fetch);

/// Deletes all entries, since their names do not tell which files they are of.
void ClearCached();

}  // namespace mlv::storage
