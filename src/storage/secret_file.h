#pragma once

#include <string_view>

#include "storage/place.h"

// Files on the local disk that only their owner may read.
namespace mlv::storage {

/// As Place::Replace. At no moment can another user open the new content.
void ReplaceSecret(const Place& file, std::string_view bytes);

/// Does nothing to a file that is in a cloud, is another user's, or is on a disk that cannot be written.
void RestrictToOwner(const Place& file);

}  // namespace mlv::storage
