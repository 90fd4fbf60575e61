#pragma once

#include "storage/place.h"

// The folder of a table that does not exist yet. VACUUM and DROP take whatever is in a table's folder for the table's
// own, so a table may only start in a folder that holds nothing else.
//
// A writer marks the folder before its first data file, and takes the mark away after its commit. That tells the
// leavings of a writer that died from files that look the same, such as those of a table whose log is lost.
namespace mlv::write {

/// Finishes the drop of an earlier table there. Throws kLocationNotEmpty if the folder holds other files than the
/// leavings of a writer. It does not throw for a table, since the commit settles that.
void RequireFreeFolder(const storage::Place& folder);

/// Throws kLocationNotEmpty if another process is at work in the folder. Only a cloud can tell.
void RefuseWorkInFolder(const storage::Place& folder);

/// Deletes a folder that holds only a dropped table, or the leavings of a writer.
void DeleteLeavings(const storage::Place& folder);

}  // namespace mlv::write
