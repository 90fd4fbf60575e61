#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace mlv::server {

/// What a route needs, or what a token gives. Each includes those before it.
enum class Right : uint8_t {
  kNone,
  kQuery,  // SQL on some schemas, and nothing that tells of the lake as a whole.
  kRead,
  kWrite,
};

/// Whose token a request has.
struct Caller {
  /// For the log.
  std::string name;
  /// Tells it from a revoked token that had the same name.
  std::string id;
  Right right = Right::kNone;
  /// For kQuery.
  std::set<std::string> schemas;
};

}  // namespace mlv::server
