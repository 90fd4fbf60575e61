#pragma once

#include "lake/object.h"
#include "lake/side_files.h"

// A view of files keeps the rows that it has taken from them, as they were read, and its query reads that copy. So it
// can follow a change row by row, and can be rebuilt or verified after the files are gone.
namespace mlv::lake {

storage::Place FolderOfTaken(const storage::Place& view);
SideTable TableOfTaken(Lake& lake, const storage::Place& view, const Schema& schema);

/// The columns without the path.
Schema ColumnsOfFiles(const Taken& taken);

/// Whether all that `taken` names is there.
bool IsIntact(const storage::Place& view, const Taken& taken);

/// What the view's last refresh took. Throws kSchemaMismatch if that is not on record.
plan::TablePtr RequireTakenRows(Lake& lake, const Object& view);

}  // namespace mlv::lake
