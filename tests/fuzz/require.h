#pragma once

#include <cstdlib>

/// A fuzzer takes an abort for a finding, and saves the input.
inline void Require(bool condition) {
  if (!condition) std::abort();
}
