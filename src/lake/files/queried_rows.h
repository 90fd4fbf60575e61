#pragma once

#include <span>
#include <string_view>

#include "formats/input.h"
#include "lake/files/partitions.h"

// The rows that `read_files` gives. They are made in two steps, since a view stores the result of the first.
namespace mlv::lake {

/// The column with the path of each row's file.
inline constexpr const char* kFilePathColumn = "__filepath__";
// In the rows of `read_files`, these columns stand before kFilePathColumn.
inline constexpr const char* kRescuedColumn = "__rescued__";
inline constexpr const char* kFileSizeColumn = "__filesize__";
inline constexpr const char* kFileTimeColumn = "__filetime__";

/// Whether a column is one of the four above.
bool IsAboutFile(std::string_view column);

/// The first step: reads the files, and adds their partition values, sizes and times. `request` has the files' local
/// paths, and the `known` columns of earlier files.
formats::Input InspectQueriedFiles(duck::Database& database, const FileQuery& query, std::span<const FoundFile> files,
                                   formats::InputRequest request);

/// The second step: projects such rows to the columns that a query sees, of which the last is `_metadata`.
plan::PlanPtr ShowQueriedFiles(const plan::PlanPtr& rows, const std::string& rescued_column);

}  // namespace mlv::lake
