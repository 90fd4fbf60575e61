#pragma once

#include <optional>

#include "delta/actions.h"
#include "storage/place.h"

// Reading a Parquet checkpoint takes milliseconds however small it is, which for a thousand views is seconds. So the
// latest one that we write is also kept as JSON, if it is small. The copy is a cache, which no other program reads.
namespace mlv::delta {

/// Writes the copy. `actions` must be what was read from the file `checkpoint`.
void WriteCheckpointCopy(const storage::Place& checkpoint, const Actions& actions);

/// Returns the checkpoint's actions from its copy, or nothing if the copy is missing, damaged or of other bytes.
std::optional<Actions> ReadCheckpointCopy(const storage::Place& checkpoint);

/// A checkpoint with more actions than this gets no copy.
inline constexpr size_t kMostActionsInCopy = 2000;

}  // namespace mlv::delta
