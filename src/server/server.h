#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lake/fwd.h"
#include "server/options.h"
#include "server/tokens.h"

namespace mlv::server {

/// The server of `mlv serve`. While it lives, it fires the lake's schedules and answers requests, on threads of its
/// own.
class Server {
 public:
  /// Creates the lake if there is none. Throws kUsage, or kExecution if a port cannot be bound.
  Server(Options options, const Tokens& tokens);
  /// Stops queries, finishes the requests in progress, and cancels the server's runs.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// The address at which the server listens, such as "http://127.0.0.1:8480".
  const std::string& url() const { return url_; }
  /// The port of Thrift's binary transport, if it was asked for.
  std::optional<int> sql_port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string url_;
};

}  // namespace mlv::server
