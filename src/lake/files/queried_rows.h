#pragma once

#include <span>
#include <string_view>

#include "formats/input.h"
#include "lake/files/partitions.h"

// The rows that `read_files` gives. They come in two steps, since a view stores the result of the first.
namespace mlv::lake {

/// The column with the file of each row.
inline constexpr const char* kFilePathColumn = "__filepath__";
// The rows of `read_files` have these before it.
inline constexpr const char* kRescuedColumn = "__rescued__";
inline constexpr const char* kFileSizeColumn = "__filesize__";
inline constexpr const char* kFileTimeColumn = "__filetime__";

/// Whether it is one of those four.
bool IsAboutFile(std::string_view column);

/// The first step: reads files, and adds what their paths and their status tell. `request` has the files' local paths,
/// and the `known` columns of earlier files.
formats::Input InspectQueriedFiles(duck::Database& database, const FileQuery& query, std::span<const FoundFile> files,
                                   formats::InputRequest request);

/// The second step: gives such rows the columns that a query sees, of which the last is `_metadata`.
plan::PlanPtr ShowQueriedFiles(const plan::PlanPtr& rows, const std::string& rescued_column);

}  // namespace mlv::lake
