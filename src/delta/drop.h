#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delta/log.h"

// Dropping tables. A drop names its table by id, so a delayed drop cannot hit a later table in the same folder.
namespace mlv::delta {

/// Stands for the id of a table whose log cannot be read. Such a table can still be dropped and moved.
inline constexpr const char* kUnreadableTable = "unreadable";

/// The id and the latest version of the table that a folder holds.
struct TableHead {
  std::string id;
  Version version = 0;
  /// The table at that version, or null if its log cannot be read.
  SnapshotPtr snapshot;
};

/// Returns the head of the table in the log's folder, or nothing if there is no table.
std::optional<TableHead> ReadHead(const Log& log);
bool HasTable(const Log& log, const std::string& id);

/// Tries to commit a tombstone directly after `head`. From then on there is no table, and open transactions conflict.
/// The caller holds the log's lock, or in a cloud has posted a notice.
void TryPutTombstone(const Log& log, const TableHead& head);

/// Commits a tombstone and then clears the folder like ClearDropped. Returns false if the folder does not hold that
/// table. If the table is a symbolic link to another local folder, only the link is deleted.
bool DropTable(const Log& log, const std::string& id);

/// If the folder's log ends in a tombstone, deletes all that the folder holds, the log last. In a cloud the log stays
/// while another process is at work there, so that its late requests find their versions taken.
void ClearDropped(const storage::Place& table);

/// Deletes files from a folder that has no table, unless a table is being created there.
void DeleteUncommitted(const storage::Place& table, const std::vector<storage::Place>& files);

}  // namespace mlv::delta
