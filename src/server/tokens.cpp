#include "server/tokens.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error_code.h"

namespace mlv::server {
namespace {

std::string TakeToken(const char* variable) {
  char* value = std::getenv(variable);
  if (value == nullptr) return {};
  std::string token = value;
  ::unsetenv(variable);
  // The value is overwritten, since /proc shows the process's original environment even after unsetenv.
  std::fill_n(value, token.size(), 'x');
  if (std::ranges::all_of(token, [](char character) { return character > ' ' && character <= '~'; })) return token;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("{} has characters that cannot be sent as a bearer token", variable),
               .hint = "Use letters, digits and punctuation of ASCII, with no blanks."});
}

}  // namespace

std::string GenerateToken() {
  std::array<unsigned char, 24> bytes{};
  if (::getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw Error(ErrorCode::kExecution, "the system gives no random bytes for a token");
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Tokens TakeTokens() {
  Tokens tokens{.write = TakeToken("MLV_TOKEN"), .read = TakeToken("MLV_READ_TOKEN")};
  tokens.is_write_generated = tokens.write.empty();
  tokens.is_read_generated = tokens.is_write_generated && tokens.read.empty();
  if (tokens.is_write_generated) tokens.write = GenerateToken();
  if (tokens.is_read_generated) tokens.read = GenerateToken();
  if (tokens.write == tokens.read) throw Error(ErrorCode::kUsage, "MLV_TOKEN and MLV_READ_TOKEN must differ");
  return tokens;
}

}  // namespace mlv::server
