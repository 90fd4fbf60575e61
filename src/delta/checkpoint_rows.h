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

/// Returns the schema of a checkpoint that we write. The table's properties decide the forms of its statistics.
Schema CheckpointSchemaToWrite(const Metadata& metadata);
/// Returns the schema for reading any checkpoint, which includes columns that only other writers fill.
Schema CheckpointSchemaToRead();

/// Returns the rows of a checkpoint of `snapshot`, without the tombstones of files removed before `oldest_tombstone`.
std::vector<Row> ToCheckpointRows(const Snapshot& snapshot, int64_t oldest_tombstone);
/// Appends the actions in `batch`, whose columns are those of CheckpointSchemaToRead, to `content`.
void AppendCheckpointRows(const duck::Batch& batch, LogFileContent& content);

}  // namespace mlv::delta
