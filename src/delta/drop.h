#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delta/log.h"

// Ending a table. A drop names its table by id, so one that was held up cannot take the next table in that folder.
namespace mlv::delta {

/// Stands for the id of a table whose log cannot be read. Such a table can still be dropped and moved.
inline constexpr const char* kUnreadableTable = "unreadable";

/// The table that a folder holds at one moment.
struct TableHead {
  std::string id;
  Version version = 0;
  /// Null if the log cannot be read.
  SnapshotPtr snapshot;
};

/// Empty if there is no table.
std::optional<TableHead> ReadHead(const Log& log);
bool HasTable(const Log& log, const std::string& id);

/// Tries to commit a tombstone directly after `head`. From then on there is no table, and open transactions conflict.
/// The caller holds the log's lock, or in a cloud has posted a notice.
void TryPutTombstone(const Log& log, const TableHead& head);

/// Commits a tombstone and then calls ClearDropped. False if the folder does not hold that table. Of a table that is a
/// link to a folder elsewhere on the local disk, it deletes only the link.
bool DropTable(const Log& log, const std::string& id);

/// If the folder's log ends in a tombstone, deletes all that the folder holds, the log last. In a cloud the log stays
/// while another process is at work there, so that its late requests find their versions taken.
void ClearDropped(const storage::Place& table);

/// Deletes files from a folder that has no table, unless a table is being created there.
void DeleteUncommitted(const storage::Place& table, const std::vector<storage::Place>& files);

}  // namespace mlv::delta
