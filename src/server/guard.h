#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "server/caller.h"
#include "server/http.h"
#include "server/named_tokens.h"
#include "server/options.h"
#include "server/tokens.h"

namespace mlv::server {

/// Authenticates requests. Its checks throw a Refusal. Safe to share between threads.
class Guard {
 public:
  Guard(const lake::Lake& lake, const Options& options, Tokens tokens);

  /// Refuses requests that another website makes a browser send, by their Host and Origin headers.
  void CheckSite(const Request& request) const;
  /// Returns the holder of a token. `peer` is the IP address from which the token came.
  Caller Identify(std::string_view token, const std::string& peer);
  /// Takes the token from the Authorization header, as a bearer token or as the password of Basic authentication.
  Caller Identify(const Request& request);

 private:
  Tokens tokens_;
  NamedTokens named_tokens_;
  bool has_tls_;
  bool is_behind_proxy_;
  std::set<std::string> host_names_;
  std::string public_origin_;
};

void RequireRight(const Caller& caller, Right needed);

/// Returns the URL as a browser writes an origin: "scheme://host[:port]" in lower case. Throws kUsage if the URL has
/// other parts, or lacks one.
std::string OriginOfUrl(const std::string& url);

}  // namespace mlv::server
