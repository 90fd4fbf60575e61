#pragma once

#include "lake/object.h"
#include "state/store.h"

// A view of files keeps the rows that it has taken from them, as they were read, and its query reads that copy. So it
// can follow a change row by row, and can be rebuilt or verified after the files are gone.
namespace mlv::state {

/// A cache of the hashes of the files, in the same folder.
inline constexpr const char* kHashCacheName = "hashes.json";

storage::Place FolderOfIngested(const storage::Place& view);
Store StoreOfIngested(lake::Lake& lake, const storage::Place& view, const Schema& schema);

/// The columns without the path.
Schema ColumnsOfFiles(const lake::IngestedRows& ingested);

/// Whether all that `ingested` names is there.
bool IsIntact(const storage::Place& view, const lake::IngestedRows& ingested);

/// What the view's last refresh took. Throws kSchemaMismatch if that is not on record.
plan::TablePtr RequireIngestedRows(lake::Lake& lake, const lake::Object& view);

}  // namespace mlv::state
