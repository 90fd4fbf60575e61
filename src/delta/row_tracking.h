#pragma once

#include <span>

#include "delta/log.h"

// Row tracking gives each row an id for life. That is its file's `base_row_id` plus its number there, unless the row
// was copied or updated, in which case two hidden columns of the file hold its id and the version of its last change.
namespace mlv::delta {

/// Whether the table has row tracking enabled, and so promises its readers stable row ids.
bool KeepsRowIds(const Metadata& metadata);

/// Chooses the names of the hidden columns, if the table needs them and has none. `previous` may be null.
void NameRowIdColumns(Metadata& metadata, const Metadata* previous);

/// Returns the metadata with the two hidden columns appended to its schema.
Metadata WithRowIdColumns(Metadata table);

/// Gives the next row ids to the adds at the indexes `files`, for a commit of `version` that follows `previous`.
void AssignRowIds(Actions& actions, std::span<const size_t> files, const Log& log, const Snapshot* previous,
                  Version version);

}  // namespace mlv::delta
