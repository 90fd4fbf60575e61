#pragma once

#include <memory>

#include "storage/store.h"

namespace mlv::storage {

/// Returns the store for the local file system, of which there is one per process.
std::shared_ptr<Store> LocalDisk();

}  // namespace mlv::storage
