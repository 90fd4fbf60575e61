#pragma once

#include "storage/place.h"

// The folder of a table that does not exist yet. VACUUM and DROP treat everything in a table's folder as the table's
// own, so a table may only start in a folder that holds nothing else. A writer marks the folder before its first data
// file, and removes the mark after its commit. The mark tells the leftovers of a writer that died from files that look
// the same, such as those of a table whose log is lost.
namespace mlv::write {

/// Finishes the drop of an earlier table in the folder. Throws kLocationNotEmpty if the folder holds other files than a
/// dead writer's leftovers. It does not throw if there is a table, since the commit then finds the conflict.
void RequireFreeFolder(const storage::Place& folder);

/// Throws kLocationNotEmpty if another process is at work in the folder. Only a cloud can tell.
void RefuseWorkInFolder(const storage::Place& folder);

/// Deletes a folder that holds only a dropped table, or a dead writer's leftovers.
void DeleteLeftovers(const storage::Place& folder);

}  // namespace mlv::write
