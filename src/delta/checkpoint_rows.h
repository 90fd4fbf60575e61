#pragma once

#include <cstdint>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"
#include "delta/action_json.h"
#include "delta/snapshot.h"
#include "duck/vector.h"

// Actions as the rows of a Parquet checkpoint, which has a column for each kind and one action in each row.
namespace mlv::delta {

/// The table's properties say in which forms it has statistics.
Schema CheckpointSchemaToWrite(const Metadata& metadata);
/// Has also what only other writers' checkpoints hold.
Schema CheckpointSchemaToRead();

/// Leaves out the tombstones of files removed before `oldest_tombstone`.
std::vector<Row> ToCheckpointRows(const Snapshot& snapshot, int64_t oldest_tombstone);
/// Adds the actions in rows of CheckpointSchemaToRead.
void AppendCheckpointRows(const duck::Batch& batch, LogFileContent& content);

}  // namespace mlv::delta
