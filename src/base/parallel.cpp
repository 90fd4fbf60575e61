#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "base/cancellation.h"

namespace mlv {

void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto run_worker = [&, cancellation = CurrentCancellation()] {
    const CancellationScope scope(cancellation);
    try {
      for (size_t index = next++; index < count && !has_failed; index = next++) work(index);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::jthread> workers;
  while (workers.size() + 1 < std::min(count, threads)) workers.emplace_back(run_worker);
  run_worker();
  workers.clear();
  if (failure) std::rethrow_exception(failure);
}

void DoInParallel(size_t threads, std::initializer_list<std::function<void()>> jobs) {
  ForEachInParallel(jobs.size(), threads, [&](size_t index) { std::data(jobs)[index](); });
}

}  // namespace mlv
