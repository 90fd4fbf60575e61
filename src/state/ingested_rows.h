#pragma once

#include "lake/object.h"
#include "state/store.h"

// A view that reads files keeps the rows that it has taken from them, as they were read, and its query reads that copy.
// So it can follow a change row by row, and can be rebuilt or verified after the files are gone. Each place where it
// reads files has a slot, with a folder of its own. That is the `folder` of the functions here.
namespace mlv::state {

/// A cache of the hashes of the files, in the same folder.
inline constexpr const char* kHashCacheName = "hashes.json";

storage::Place FolderOfIngested(const storage::Place& view, const std::string& slot = {});
Store StoreOfIngested(lake::Lake& lake, const storage::Place& folder, const Schema& schema);

/// The columns without the path, and without the others that are about a row's file.
Schema ColumnsOfFiles(const lake::IngestedRows& ingested);

/// Whether all that `ingested` names is there.
bool IsIntact(const storage::Place& folder, const lake::IngestedRows& ingested);

}  // namespace mlv::state
