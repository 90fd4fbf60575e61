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

/// Decides who may ask. Its checks throw a Refusal. Safe to share between threads.
class Guard {
 public:
  Guard(const lake::Lake& lake, const Options& options, Tokens tokens);

  /// Refuses what a page of another website makes a browser send.
  void CheckSite(const Request& request) const;
  /// `peer` is the address from which the token came.
  Caller Identify(std::string_view token, const std::string& peer);
  /// The token is a bearer token, or the password of Basic authentication.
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

/// Gives "scheme://host[:port]", in lower case, as browsers name a site. Throws kUsage if the URL is more or less.
std::string OriginOfUrl(const std::string& url);

}  // namespace mlv::server
