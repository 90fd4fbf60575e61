#pragma once

#include <chrono>
#include <cstdint>

namespace mlv {

/// Microseconds since 1970, UTC.
inline int64_t NowMicros() {
  using std::chrono::microseconds;
  return std::chrono::duration_cast<microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

inline int64_t NowMillis() { return NowMicros() / 1000; }

/// Measures the time since its construction, on a monotonic clock.
class Stopwatch {
 public:
  int64_t ElapsedMillis() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace mlv
