#include "cloud/azure/given_token.h"

#include <algorithm>
#include <array>
#include <azure/core/base64.hpp>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include "cloud/environment.h"

namespace mlv::cloud::azure {
namespace {

using Azure::Core::Credentials::AccessToken;
using Clock = std::chrono::system_clock;

/// Returns the text without trailing white space, or "" unless it is a single word that is safe in a header.
std::string TokenIn(std::string text) {
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  const auto is_allowed = [](unsigned char letter) { return std::isgraph(letter) != 0; };
  return std::ranges::all_of(text, is_allowed) ? text : "";
}

/// Returns the expiry of a JSON Web Token from its `exp` claim. Any other token expires now, and so is fetched again.
Clock::time_point EndOfToken(const std::string& token) try {
  const size_t start = token.find('.') + 1;
  const auto bytes =
      Azure::Core::_internal::Base64Url::Base64UrlDecode(token.substr(start, token.find('.', start) - start));
  const std::string claims(bytes.begin(), bytes.end());
  const std::string rest = claims.substr(claims.find_first_of("0123456789", claims.find("\"exp\"")));
  uint32_t seconds = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), seconds);
  return Clock::from_time_t(seconds);
} catch (const std::exception&) {
  return Clock::now();
}

std::string RunTokenCommand(const std::string& command) {
  // A worker's own input carries its jobs, which the command must not take.
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the setting is a line for the shell.
  FILE* output = ::popen(("exec </dev/null\n" + command).c_str(), "re");
  if (output == nullptr) throw TokenCommandFailure("MLV_AZURE_TOKEN_COMMAND cannot be started");
  std::array<char, 65536> buffer{};
  const size_t size = std::fread(buffer.data(), 1, buffer.size(), output);
  if (::pclose(output) != 0) throw TokenCommandFailure("MLV_AZURE_TOKEN_COMMAND has failed");
  std::string token = TokenIn(std::string(buffer.data(), size));
  if (token.empty()) throw TokenCommandFailure("MLV_AZURE_TOKEN_COMMAND must print a token and nothing else");
  return token;
}

class GivenToken final : public Azure::Core::Credentials::TokenCredential {
 public:
  GivenToken(std::string token, std::string command)
      : TokenCredential("GivenToken"), command_(std::move(command)), token_{std::move(token), Clock::time_point()} {}

  /// When a token is about to expire the SDK asks before every request, so each new one is reused for at least a
  /// second.
  AccessToken GetToken(const Azure::Core::Credentials::TokenRequestContext& /*request*/,
                       const Azure::Core::Context& /*context*/) const override {
    const std::scoped_lock lock(mutex_);
    if (!command_.empty() && Clock::now() >= next_renewal_) {
      const std::string token = RunTokenCommand(command_);
      const Clock::time_point end = EndOfToken(token);
      token_ = {token, end};
      next_renewal_ = std::max(Clock::now() + std::chrono::seconds(1), end - std::chrono::minutes(2));
    }
    return token_;
  }

 private:
  std::string command_;
  mutable std::mutex mutex_;
  mutable AccessToken token_;
  mutable Clock::time_point next_renewal_;
};

}  // namespace

std::shared_ptr<Azure::Core::Credentials::TokenCredential> FindGivenToken() {
  if (const std::string token = Variable("MLV_AZURE_TOKEN"); !token.empty()) {
    if (TokenIn(token).empty()) throw BadSetting("MLV_AZURE_TOKEN must be a token and nothing else");
    return std::make_shared<GivenToken>(TokenIn(token), "");
  }
  const std::string command = Variable("MLV_AZURE_TOKEN_COMMAND");
  return command.empty() ? nullptr : std::make_shared<GivenToken>("", command);
}

}  // namespace mlv::cloud::azure
