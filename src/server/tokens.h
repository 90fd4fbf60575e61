#pragma once

#include <string>

namespace mlv::server {

/// The server's own two tokens, as opposed to the NamedTokens in the lake.
struct Tokens {
  std::string write;
  /// The token that may only read, or "" if there is none.
  std::string read;
  bool is_write_generated = false;
  bool is_read_generated = false;
};

/// Takes MLV_TOKEN and MLV_READ_TOKEN out of the environment, so that no child process inherits them. If MLV_TOKEN is
/// not set, the missing tokens are generated. Call it before any thread starts. Throws kUsage.
Tokens TakeTokens();

std::string GenerateToken();

}  // namespace mlv::server
