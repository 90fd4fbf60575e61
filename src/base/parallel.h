#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

namespace mlv {

/// For work that mostly waits, such as on the network: calls `work` with each index below `count`, on up to `threads`
/// threads. After an exception it starts no more, and throws the first once the others have ended.
void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work);

/// The same for a few jobs that do not depend on each other.
void DoInParallel(size_t threads, std::initializer_list<std::function<void()>> jobs);

}  // namespace mlv
