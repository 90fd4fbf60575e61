#pragma once

#include <optional>

#include "storage/place.h"

// The folder of a table or schema may be a symbolic link or a OneLake shortcut. What it leads to is not the lake's own,
// so nothing there is deleted or moved.
namespace mlv::lake {

/// Takes the folder of a table or schema. Gives it if it is a link, or else its schema's folder if that is one.
std::optional<storage::Place> FindLink(const storage::Place& folder);

/// Throws kViewIsReadOnly if FindLink finds one.
void RefuseLink(const storage::Place& folder);

}  // namespace mlv::lake
