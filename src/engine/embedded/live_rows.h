#pragma once

#include <span>
#include <string>

#include "delta/actions.h"
#include "duck/fwd.h"
#include "engine/sources.h"

// Deletion vectors as predicates on the file_index and file_row_number of a read_parquet.
namespace mlv::engine {

/// Whether so few of a file's rows are live that it pays to skip to them.
bool HasFewLiveRows(const delta::AddFile& file);

/// Returns a SQL predicate that holds for the live rows of `files`, or an empty string if all rows are live. `files`
/// are some of the source's, in the scan's order. The predicate is valid for as long as the source exists.
std::string LiveRowsSql(const DeltaSource& source, std::span<const delta::AddFile* const> files,
                        duck::Database& database);

}  // namespace mlv::engine
