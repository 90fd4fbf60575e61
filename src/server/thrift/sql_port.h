#pragma once

#include <memory>

#include "server/api.h"

namespace mlv::server::thrift {

/// Serves Thrift's binary transport on a port of its own. Clients sign in by SASL PLAIN, with a token as their
/// password.
class SqlPort {
 public:
  /// Binds the port, but answers nothing until Start. Throws kExecution.
  explicit SqlPort(const Options& options);
  /// Ends the connections, and waits for the messages that are being answered.
  ~SqlPort();
  SqlPort(const SqlPort&) = delete;
  SqlPort& operator=(const SqlPort&) = delete;

  int port() const;
  void Start(Api& api, Guard& guard);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlv::server::thrift
