#pragma once

#include "engine/fwd.h"
#include "plan/expression.h"
#include "storage/place.h"

// Erasing rows from a view's ingested rows leaves the source files as they are, and those may be read again. So the
// view keeps a salted hash of each erased row, and ingests no row that matches one.
namespace mlv::state {

inline storage::Place FolderOfErased(const storage::Place& view) { return view.Child("_mlv_erased"); }

/// Stores the hashes of the rows, so that they are left out from now on. `rows` has only the files' own columns.
void RememberErased(const storage::Place& view, const plan::PlanPtr& rows, engine::Engine& engine);

/// Filters the erased rows out of `rows`. Columns may have been added or widened since the erasure.
plan::PlanPtr WithoutErased(const storage::Place& view, plan::PlanPtr rows);

}  // namespace mlv::state
