#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "base/error_code.h"

// The limits on users' files, which docs/loading.md states. Each is checked before the memory or disk is spent.
namespace mlv::formats {

inline constexpr size_t kLongestRowMegabytes = 128;
/// The most bytes in a row of CSV or an object of JSON.
inline constexpr size_t kLongestRow = kLongestRowMegabytes << 20U;

/// A JSON object is held as a tree, in which each value takes about a hundred bytes.
inline constexpr int64_t kMostValuesInRecord = 10'000'000;

/// The most columns of an input, where the fields of structs count too. A sheet of Excel has 16,384.
inline constexpr size_t kMostColumns = 20'000;
inline constexpr int kDeepestNesting = 50;

/// Compressed input may unpack to this many gigabytes, plus a multiple of its own size.
inline constexpr int64_t kFreeUnpackedGigabytes = 1;
inline constexpr int64_t kHighestUnpackingRatio = 250;

/// Throws kLimitExceeded. `place` names a file, and perhaps a line.
[[noreturn]] inline void RefuseOverLimit(const std::string& place, const std::string& cause, std::string hint = {}) {
  throw Error({.code = ErrorCode::kLimitExceeded, .message = place + ": " + cause, .hint = std::move(hint)});
}

}  // namespace mlv::formats
