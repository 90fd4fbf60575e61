#pragma once

#include <string>

namespace mlv::storage {

/// Throws kStorage if `path`, which need not exist, is on a FUSE mount of a cloud bucket. Such mounts overwrite on
/// rename and lock on one machine only, so one commit could replace another.
void RefuseBucketMount(const std::string& path);

}  // namespace mlv::storage
