#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace mlv::server {

/// The level of access that a route needs or a token gives. Each level includes the ones before it.
enum class Right : uint8_t {
  kNone,
  kQuery,  // SQL on some schemas only, and no route that describes the lake as a whole.
  kRead,
  kWrite,
};

/// The holder of the token that came with a request.
struct Caller {
  /// The token's name, which appears in the log.
  std::string name;
  /// Distinguishes the token from a revoked one that had the same name.
  std::string id;
  Right right = Right::kNone;
  /// The schemas that a token with Right::kQuery may read.
  std::set<std::string> schemas;
};

}  // namespace mlv::server
