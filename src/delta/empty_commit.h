#pragma once

#include <cstdint>

#include "delta/actions.h"
#include "storage/place.h"

namespace mlv::delta {

/// An empty commit file is a commit without actions, as in Spark and delta-rs. But a crash can also empty a commit that
/// had some, and then its rows would be lost unseen. So this throws kDeltaInvalidLog if the table's folder has a file
/// that was written before the commit, at `written_micros`, and that no commit names.
void RequireNothingLost(const storage::Place& table, Version empty_commit, int64_t written_micros);

}  // namespace mlv::delta
