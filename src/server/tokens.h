#pragma once

#include <string>

namespace mlv::server {

struct Tokens {
  std::string write;
  /// Empty if there is none.
  std::string read;
  bool is_write_generated = false;
  bool is_read_generated = false;
};

/// Takes MLV_TOKEN and MLV_READ_TOKEN out of the environment, so that no child process has them. Without the first it
/// generates those that are missing. Call it before any thread starts. Throws kUsage.
Tokens TakeTokens();

std::string GenerateToken();

}  // namespace mlv::server
