#pragma once

#include <string_view>

#include "delta/actions.h"
#include "delta/snapshot.h"

// The change data feed: files that say which rows a commit inserted, updated and deleted.
namespace mlv::delta {

/// The subfolder of a table that holds its change files.
inline constexpr std::string_view kChangeDataFolder = "_change_data";

bool HasChangeFeed(const Metadata& metadata);

/// Throws kDuplicateColumn if the feed is on and a column has a name that the feed reserves, such as `_change_type`.
void CheckChangeFeedColumns(const Metadata& metadata);

/// Returns the metadata with which change files are written: the table's columns, and then `_change_type`.
Metadata ChangeFileMetadata(Metadata table);

/// Returns the `cdc` action for a file that was written with ChangeFileMetadata, relative to kChangeDataFolder.
ChangeDataFile AsChangeFile(const AddFile& written);

/// Returns a snapshot without files, whose schema is the one for reading the change files of `table`.
SnapshotPtr ChangeFileTable(const Snapshot& table);

/// If a commit's change files are cheaper to read than its data files, returns them and clears `data_change` on its add
/// and remove actions. Otherwise returns none.
std::vector<AddFile> TakeChangeFiles(Actions& commit, const Snapshot& table);

}  // namespace mlv::delta
