#pragma once

#include <span>
#include <string>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "duck/database.h"
#include "storage/place.h"

namespace mlv::delta {

/// Reads a checkpoint of any kind, given the names of its parts in the log's folder, with its sidecars.
Actions ReadCheckpoint(const storage::Place& log_folder, std::span<const std::string> parts, duck::Database& database);

/// The version that _last_checkpoint names, or 0. It is only a hint: the checkpoint may be old, or gone.
Version HintedCheckpoint(const storage::Place& table);
/// Saves later processes on this machine the request for that hint.
void RememberCheckpoint(const storage::Place& table, Version version);

/// Whether a checkpoint should follow the commit of this version.
bool IsCheckpointDue(const Snapshot& snapshot);

/// Writes a classic checkpoint and points _last_checkpoint at it. The caller holds the log's lock.
/// It names the files that were removed after `removed_after`, by default those within the table's retention.
void WriteCheckpoint(const Snapshot& snapshot, duck::Database& database, std::optional<int64_t> removed_after = {});
/// The same after a commit, if one is due. It never throws an Error.
void CheckpointIfDue(const Snapshot& snapshot, duck::Database& database);
/// Tries again if that has failed, and then throws what goes wrong. It takes the log's lock itself.
void RetryCheckpoint(const Snapshot& snapshot, duck::Database& database);

}  // namespace mlv::delta
