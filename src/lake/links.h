#pragma once

#include <optional>

#include "storage/place.h"

// The folder of a table or schema may be a symbolic link or a OneLake shortcut. Its target does not belong to the lake,
// so nothing there is deleted or moved.
namespace mlv::lake {

/// Returns the folder of a table or schema if it is a link, or else the table's schema folder if that is one.
std::optional<storage::Place> FindLink(const storage::Place& folder);

/// Throws kViewIsReadOnly if FindLink finds a link.
void RefuseLink(const storage::Place& folder);

}  // namespace mlv::lake
