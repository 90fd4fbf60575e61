#include "server/guard.h"

#include <arpa/inet.h>

#include "base/base64.h"
#include "base/error_code.h"
#include "base/text.h"
#include "server/replies.h"

namespace mlv::server {
namespace {

// The time that this comparison takes depends only on the length of `given`, so it leaks nothing of the token.
bool IsToken(std::string_view given, std::string_view token) {
  if (token.empty()) return false;
  size_t difference = given.size() ^ token.size();
  for (size_t index = 0; index < given.size(); ++index) {
    difference |= static_cast<unsigned char>(given[index] ^ token[index % token.size()]);
  }
  return difference == 0;
}

// The port is ignored, since a tunnel or a container may change it.
std::string WithoutPort(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

bool IsAddress(const std::string& host) {
  in6_addr address{};
  return ::inet_pton(AF_INET, host.c_str(), &address) == 1 || ::inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

std::string AuthorityOf(const std::string& origin) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (origin.starts_with(scheme)) return origin.substr(scheme.size());
  }
  return {};
}

bool IsLoopback(std::string_view address) {
  return address == "::1" || address.starts_with("127.") || address.starts_with("::ffff:127.");
}

std::string TokenIn(std::string_view authorization) {
  const size_t end = std::min(authorization.find(' '), authorization.size());
  const std::string scheme = ToLower(authorization.substr(0, end));
  const std::string_view value = Trim(authorization.substr(end));
  if (scheme == "bearer") return std::string(value);
  const std::string pair = scheme == "basic" ? ReadBase64(value).value_or("") : "";
  const size_t colon = pair.find(':');
  return colon == std::string::npos ? "" : pair.substr(colon + 1);
}

}  // namespace

Guard::Guard(const lake::Lake& lake, const Options& options, Tokens tokens)
    : tokens_(std::move(tokens)),
      named_tokens_(lake),
      has_tls_(options.tls.has_value()),
      is_behind_proxy_(options.is_behind_proxy || options.public_url.starts_with("https:")),
      host_names_{"localhost", ToLower(options.host)},
      public_origin_(options.public_url) {
  if (!public_origin_.empty()) host_names_.insert(WithoutPort(AuthorityOf(public_origin_)));
}

void Guard::CheckSite(const Request& request) const {
  // This stops DNS rebinding. Another site can point its own name at this machine, but that name is never a bare IP
  // address, and the site does not have our certificate.
  const std::string authority = ToLower(request.Header("host"));
  if (const std::string host = WithoutPort(authority); !has_tls_ && !IsAddress(host) && !host_names_.contains(host)) {
    throw Refusal(403, "MLV_UNKNOWN_HOST", "this server does not go by the name in the Host header",
                  "Use its address, or start it with --public-url.");
  }
  const std::string origin = ToLower(request.Header("origin"));
  if (origin.empty() || origin == public_origin_ || AuthorityOf(origin) == authority) return;
  throw Refusal(403, "MLV_FOREIGN_ORIGIN", "pages of other websites may not use this server",
                "Behind a proxy, start it with --public-url.");
}

Caller Guard::Identify(std::string_view token, const std::string& peer) {
  if (!has_tls_ && !is_behind_proxy_ && !IsLoopback(peer)) {
    throw Refusal(403, "MLV_TLS_REQUIRED", "without TLS, this server takes no token from another machine",
                  "Start it with --tls-cert and --tls-key, or with --behind-proxy if a proxy has TLS.");
  }
  if (IsToken(token, tokens_.write)) return {.name = "MLV_TOKEN", .id = "write", .right = Right::kWrite};
  if (IsToken(token, tokens_.read)) return {.name = "MLV_READ_TOKEN", .id = "read", .right = Right::kRead};
  if (std::optional<Caller> holder = named_tokens_.FindHolder(token)) return *std::move(holder);
  throw Refusal(401, "MLV_UNAUTHORIZED", token.empty() ? "a token is required" : "the token is not valid",
                "Send `Authorization: Bearer TOKEN`, or the token as a password. It is MLV_TOKEN, the one that "
                "`mlv serve` printed, or one from `mlv token create`.");
}

Caller Guard::Identify(const Request& request) {
  return Identify(TokenIn(request.Header("authorization")), request.peer);
}

void RequireRight(const Caller& caller, Right needed) {
  if (caller.right >= needed) return;
  throw Refusal(Error(ErrorCode::kNotAllowed, caller.right == Right::kRead ? "this token may only read"
                                                                           : "this token may only query its schemas"));
}

std::string OriginOfUrl(const std::string& url) {
  std::string origin = ToLower(url);
  if (origin.ends_with('/')) origin.pop_back();
  if (origin.starts_with("https:") ? origin.ends_with(":443") : origin.ends_with(":80"))
    origin.resize(origin.rfind(':'));
  const std::string authority = AuthorityOf(origin);
  if (!authority.empty() && authority.find_first_of("/?#@ \r\n") == std::string::npos) return origin;
  throw Error({.code = ErrorCode::kUsage,
               .message = "--public-url is not the address of a site",
               .hint = "Write it like https://lake.example.com, with no path."});
}

}  // namespace mlv::server
