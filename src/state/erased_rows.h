#pragma once

#include "engine/engine.h"
#include "storage/place.h"

// The files of a view stay as they are when rows are erased from its copy of them, and may be read again. So the view
// keeps a salted hash of each erased row, and takes no row that has one of those.
namespace mlv::state {

inline storage::Place FolderOfErased(const storage::Place& view) { return view.Child("_mlv_erased"); }

/// Has the rows left out from now on. They have only the files' own columns.
void RememberErased(const storage::Place& view, const plan::PlanPtr& rows, engine::Engine& engine);

/// The rows, less those that were erased. Columns may have been added or widened since.
plan::PlanPtr WithoutErased(const storage::Place& view, plan::PlanPtr rows);

}  // namespace mlv::state
