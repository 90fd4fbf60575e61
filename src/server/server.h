#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lake/lake.h"
#include "server/options.h"
#include "server/tokens.h"

namespace mlv::server {

/// While it lives, it fires the lake's schedules and answers HTTP, on threads of its own.
class Server {
 public:
  /// Creates the lake if there is none. Throws kUsage, or kExecution if the port cannot be had.
  Server(Options options, const Tokens& tokens);
  /// Stops queries, answers the requests that it has, and cancels its runs.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Where it listens, such as "http://127.0.0.1:8480".
  const std::string& url() const { return url_; }
  /// Where it listens for Thrift in binary, if it does.
  std::optional<int> sql_port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string url_;
};

}  // namespace mlv::server
