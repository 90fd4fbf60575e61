#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

namespace mlv {

/// Calls `work` with each index below `count`, on up to `threads` threads. It is meant for work that mostly waits, such
/// as network requests. After an exception no new calls start, and the first one is rethrown once all calls have ended.
void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work);

/// Runs a few independent jobs in the manner of ForEachInParallel.
void DoInParallel(size_t threads, std::initializer_list<std::function<void()>> jobs);

}  // namespace mlv
