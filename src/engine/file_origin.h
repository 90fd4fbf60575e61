#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "delta/actions.h"

// What a scan can know of a Parquet file without opening it. The embedded engine tags each file that it writes with a
// hash of the file's columns, and a scan takes more care over files that lack the tag or have another hash.
namespace mlv::engine {

/// Who wrote a data file. The values go from the least trusted to the most.
enum class FileOrigin : uint8_t {
  kUnknown,     // Any writer may have made the file, with narrower types or in an old way.
  kOurs,        // The embedded engine wrote it, perhaps with fewer or narrower columns than are read now.
  kOursAsRead,  // The embedded engine wrote it with exactly the columns that are read now.
};

/// Returns a checksum of the bytes as 16 hex digits, the form that tags and cache entries use.
std::string ChecksumText(std::string_view bytes);

/// The tags for a file that was written with these physical columns. Pass no columns if they are not known.
delta::Properties TagsOfOwnFile(const Schema& stored);

/// Marks a file that was written for Direct Lake, with its rows in the order of these columns.
void TagAsForDirectLake(delta::AddFile& file, const std::vector<std::string>& sort_columns);
/// Returns the sort columns of the largest file that was written for Direct Lake, less any that are not in `columns`.
/// Returns nothing if no file was written for Direct Lake.
std::optional<std::vector<std::string>> FindDirectLakeOrder(std::span<const delta::AddFile> files,
                                                            const Schema& columns);

/// Returns the least trusted origin among the files, which are to be read with the physical columns `stored`.
FileOrigin OriginOf(std::span<const delta::AddFile* const> files, const Schema& stored);

}  // namespace mlv::engine
