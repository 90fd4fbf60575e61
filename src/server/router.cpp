#include "server/router.h"

#include <fmt/ranges.h>

#include <span>

#include "base/append.h"
#include "base/clock.h"
#include "base/text.h"
#include "server/console.h"
#include "server/fabric/routes.h"
#include "server/livy/routes.h"
#include "server/log.h"
#include "server/thrift/service.h"

namespace mlv::server {
namespace {

using PathParts = std::map<std::string, std::string>;

constexpr const char* kContentPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'";

std::optional<PathParts> MatchPath(std::string_view pattern, const std::vector<std::string>& path) {
  const std::vector<std::string_view> wanted = Split(pattern.substr(1), '/');
  if (wanted.back() == "{path}" ? wanted.size() > path.size() : wanted.size() != path.size()) return std::nullopt;
  PathParts parts;
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index] == "{path}") {
      parts.emplace("path", fmt::to_string(fmt::join(std::span(path).subspan(index), "/")));
    } else if (wanted[index].starts_with('{')) {
      parts.emplace(wanted[index].substr(1, wanted[index].size() - 2), path[index]);
    } else if (!EqualsIgnoreCase(wanted[index], path[index])) {
      return std::nullopt;
    }
  }
  return parts;
}

bool IsUnder(const Request& request, std::string_view prefix) {
  return !request.path.empty() && EqualsIgnoreCase(request.path.front(), prefix);
}

[[noreturn]] void ThrowUnreadable(int status, const Limits& limits) {
  if (status != 413)
    throw Refusal(status, "MLV_INVALID_REQUEST", "the request is not valid HTTP, or its URL is too long");
  throw Refusal(413, "MLV_BODY_TOO_LARGE",
                fmt::format("the body has more than {} bytes", WithThousands(limits.body_bytes)),
                "Send less. The server's --max-body sets this limit.");
}

[[noreturn]] void ThrowNoRoute(const std::vector<std::string_view>& methods) {
  constexpr const char* kHint = "/api/v1/openapi.json lists the routes.";
  if (methods.empty()) throw Refusal(404, "MLV_ROUTE_NOT_FOUND", "there is no such route", kHint);
  throw Refusal(405, "MLV_METHOD_NOT_ALLOWED", fmt::format("this route takes {}", fmt::join(methods, ", ")), kHint);
}

void AddCommonHeaders(Response& response) {
  std::map<std::string, std::string>& headers = response.headers;
  headers.emplace("Cache-Control", "no-store");
  headers["Content-Security-Policy"] = kContentPolicy;
  headers["X-Content-Type-Options"] = "nosniff";
  headers["X-Frame-Options"] = "DENY";
  headers["Referrer-Policy"] = "no-referrer";
  headers["Cross-Origin-Resource-Policy"] = "same-origin";
  if (response.status == 401) headers["WWW-Authenticate"] = "Bearer";
  if (response.status == 429) headers["Retry-After"] = "1";
}

}  // namespace

Router::Router(Api& api, Guard& guard) : api_(&api), guard_(&guard) {
  for (const auto& group : {LakeRoutes(), ViewRoutes(), FileRoutes(), RunRoutes(), ScheduleRoutes(), fabric::Routes(),
                            livy::Routes(), thrift::Routes()})
    Append(routes_, group);
  for (const Route& route : routes_) api.counters().DeclareRoute(route.method, route.pattern);
}

Response Router::Dispatch(const Request& request, const Route*& route, Caller& caller) const {
  if (request.fault != 0) ThrowUnreadable(request.fault, api_->options().limits);
  guard_->CheckSite(request);
  std::vector<std::string_view> methods;
  for (const Route& candidate : routes_) {
    std::optional<PathParts> parts = MatchPath(candidate.pattern, request.path);
    if (!parts) continue;
    methods.push_back(candidate.method);
    if (candidate.method != request.method) continue;
    route = &candidate;
    if (route->needs != Right::kNone) caller = guard_->Identify(request);
    RequireRight(caller, route->needs);
    const Call call{.api = *api_, .request = request, .caller = caller, .parts = std::move(*parts)};
    if (IsUnder(request, "v1")) fabric::CheckPath(call);
    return route->answer(call);
  }
  if (request.method == "GET" && !IsUnder(request, "api") && !IsUnder(request, "v1")) return ConsoleFile(request);
  ThrowNoRoute(methods);
}

// The log and the metrics name the route and not the path, which may hold anything, a misplaced token included.
Response Router::Answer(const Request& request) const {
  const Stopwatch stopwatch;
  const Route* route = nullptr;
  std::map<std::string, std::string> details;
  Caller caller;
  Response response;
  try {
    response = Dispatch(request, route, caller);
  } catch (const std::exception&) {
    const Refusal refusal = CurrentRefusal();
    response = IsUnder(request, "v1") ? fabric::FabricRefusal(refusal) : RefusalReply(refusal);
    details["code"] = refusal.code;
    if (refusal.status >= 500) details["message"] = refusal.message;
  }
  AddCommonHeaders(response);
  if (response.status == 401 && route != nullptr && route->pattern == thrift::kPath)
    response.headers["WWW-Authenticate"] = R"(Basic realm="LakeViews")";
  const std::string method(route != nullptr ? route->method : "");
  const std::string pattern = route != nullptr ? route->pattern : "";
  api_->counters().CountRequest(method, pattern, response.status, stopwatch.ElapsedMillis());
  // Successful reads are not logged: an open console polls every second, and Thrift posts for each page of rows.
  if ((request.method == "GET" || pattern == thrift::kPath) && response.status < 400) return response;
  if (!caller.name.empty()) details["token"] = caller.name;
  details.insert({{"method", method},
                  {"route", pattern},
                  {"status", std::to_string(response.status)},
                  {"duration_ms", std::to_string(stopwatch.ElapsedMillis())}});
  LogEvent("request", details);
  return response;
}

}  // namespace mlv::server
