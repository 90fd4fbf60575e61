#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

// A disk cache of immutable remote files, in a CacheFolder. Processes share it, and it may be deleted at any time. If
// that folder cannot be written, the process uses a temporary folder of its own.
namespace mlv::storage {

/// Returns the cached bytes for `name`, which may be any text, or nothing on a miss.
std::optional<std::string> ReadCached(std::string_view name);
void WriteCached(std::string_view name, std::string_view bytes);

/// Returns the path of a cached file. On a miss, it first calls `fetch` with a path to write the file to.
std::string CachedFile(std::string_view name, const std::function<void(const std::string&)>& fetch);

/// Deletes all entries. They cannot be deleted selectively, since their names are hashes.
void ClearCached();

}  // namespace mlv::storage
