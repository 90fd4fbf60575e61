#pragma once

#include <optional>

#include "delta/actions.h"
#include "delta/transaction.h"
#include "storage/place.h"

namespace mlv::delta {

/// Returns the conflict, if any, that prevents committing `actions` after `winner`, a concurrent commit that came
/// first.
std::optional<Conflict> FindConflict(const storage::Place& table, const Actions& actions, bool read_rows,
                                     const Commit& winner);

Conflict TableGone(const storage::Place& table);

}  // namespace mlv::delta
