#pragma once

#include <string_view>

#include "storage/place.h"

// Files on the local disk that only their owner may read.
namespace mlv::storage {

/// Like Place::Replace, but no other user can open the new content at any moment.
void ReplaceSecret(const Place& file, std::string_view bytes);

/// Sets a file's mode to 0600. Does nothing if it is in a cloud, belongs to another user, or is on a read-only disk.
void RestrictToOwner(const Place& file);

}  // namespace mlv::storage
