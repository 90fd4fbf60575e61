#include "server/server.h"

#include "lake/layout.h"
#include "server/log.h"
#include "server/router.h"
#include "server/thrift/sql_port.h"

namespace mlv::server {
namespace {

std::string LocalUrl(const Options& options, int port) {
  std::string host = options.host == "0.0.0.0" ? "127.0.0.1" : options.host;
  if (host == "::") host = "::1";
  return fmt::format("{}://{}:{}", options.tls ? "https" : "http",
                     host.find(':') == std::string::npos ? host : '[' + host + ']', port);
}

}  // namespace

// The members are destroyed from last to first, so no request outlives what it uses.
struct Server::State {
  std::optional<lake::Lake> lake;
  std::optional<Api> api;
  std::optional<Guard> guard;
  std::optional<Router> router;
  std::optional<HttpServer> http;
  std::optional<thrift::SqlPort> sql_port;
};

Server::Server(Options options, const Tokens& tokens) : state_(std::make_unique<State>()) {
  if (!options.public_url.empty()) options.public_url = OriginOfUrl(options.public_url);
  // Each run adds files to the ledger, which the server keeps reading, so a cache of their footers would grow for ever.
  options.lake.database.caches_footers = false;
  lake::Lake& lake = state_->lake.emplace(options.lake);
  HttpServer& http = state_->http.emplace(options);
  if (options.sql_port) state_->sql_port.emplace(options);
  url_ = LocalUrl(options, http.port());
  lake::StateFolder(lake.root()).CreateFolder();
  LogEvent("server_started", {{"url", url_}, {"lake", lake.location()}, {"version", MLV_VERSION}});
  Api& api = state_->api.emplace(lake, options, options.public_url.empty() ? url_ : options.public_url);
  Guard& guard = state_->guard.emplace(lake, options, tokens);
  const Router& router = state_->router.emplace(api, guard);
  http.Start([&router](const Request& request) { return router.Answer(request); });
  if (state_->sql_port) state_->sql_port->Start(api, guard);
}

std::optional<int> Server::sql_port() const {
  return state_->sql_port ? std::optional(state_->sql_port->port()) : std::nullopt;
}

Server::~Server() {
  LogEvent("server_stopping");
  state_->api->Close();
  state_.reset();
  LogEvent("server_stopped");
}

}  // namespace mlv::server
