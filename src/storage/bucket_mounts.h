#pragma once

#include <string>

namespace mlv::storage {

/// Throws kStorage if the path is, or would be, on a file system that only shows a cloud's bucket as a folder. Those
/// rename without a condition and lock on one machine only, so one commit could replace another.
void RefuseBucketMount(const std::string& path);

}  // namespace mlv::storage
