#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "delta/log.h"

namespace mlv::delta {

enum class MoveOutcome : uint8_t {
  kMoved,     // The target has the table, whether this call moved it or an earlier one.
  kGone,      // Neither folder has that table.
  kInTheWay,  // The target has another table, or another process is at work there. The table stays where it is.
};

/// Moves the table with this id (see TableHead) and its history to another folder.
///
/// In a cloud it copies the table and then drops it, and calling it again finishes an interrupted move. Any number of
/// processes may do that at once. One that was held up for long must not repeat a move that has been finished and
/// taken back since, so it asks `is_still_wanted` once its notices have made that impossible.
[[nodiscard]] MoveOutcome MoveTable(const Log& from, const storage::Place& to, const std::string& id,
                                    const std::function<bool()>& is_still_wanted);

}  // namespace mlv::delta
