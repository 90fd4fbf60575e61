#pragma once

#include <span>
#include <string>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "duck/fwd.h"
#include "storage/place.h"

namespace mlv::delta {

/// Reads a checkpoint of any kind, given the names of its parts in the log's folder, with its sidecars.
Actions ReadCheckpoint(const storage::Place& log_folder, std::span<const std::string> parts, duck::Database& database);

/// Returns the version that _last_checkpoint names, or 0. It is only a hint: the checkpoint may be old, or gone.
Version HintedCheckpoint(const storage::Place& table);
/// Caches that hint on this machine, which saves later processes a request to a remote store.
void RememberCheckpoint(const storage::Place& table, Version version);

/// Writes a classic checkpoint and points _last_checkpoint at it. The caller holds the log's lock. The checkpoint keeps
/// the tombstones of files removed after `removed_after`, which defaults to the start of the table's retention period.
void WriteCheckpoint(const Snapshot& snapshot, duck::Database& database, std::optional<int64_t> removed_after = {});
/// Calls WriteCheckpoint after a commit if the checkpoint interval says so. Any Error is swallowed.
void CheckpointIfDue(const Snapshot& snapshot, duck::Database& database);
/// Writes a due checkpoint that CheckpointIfDue failed to write, and this time throws. It takes the log's lock itself.
void RetryCheckpoint(const Snapshot& snapshot, duck::Database& database);

}  // namespace mlv::delta
