#pragma once

#include "lake/object.h"
#include "state/store.h"

// A view that reads files keeps a copy of their rows as they were read, and its query reads that copy. So it can follow
// a change row by row, and can be rebuilt or verified after the files are gone. Each place where the view reads files
// has a slot, with a folder of its own. That is the `folder` of the functions here.
namespace mlv::state {

/// The name of the file in a slot's folder that caches the hashes of the source files.
inline constexpr const char* kHashCacheName = "hashes.json";

storage::Place FolderOfIngested(const storage::Place& view, const std::string& slot = {});
Store StoreOfIngested(lake::Lake& lake, const storage::Place& folder, const Schema& schema);

/// Returns the data columns, without the path and the other columns that describe a row's file.
Schema ColumnsOfFiles(const lake::IngestedRows& ingested);

/// Whether the files of rows and the list that `ingested` names all exist.
bool IsIntact(const storage::Place& folder, const lake::IngestedRows& ingested);

}  // namespace mlv::state
