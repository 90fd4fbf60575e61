#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/api.h"

// HiveServer2's protocol, as Spark's Thrift server speaks it.
namespace mlv::server::thrift {

inline constexpr std::string_view kPath = "/cliservice";

/// The connection or HTTP request from which a message came.
struct Client {
  Api& api;
  /// Checks the token, or throws a Refusal. It is called for each message, so that revoking a token takes effect at
  /// once.
  std::function<Caller()> identify;
  std::function<bool()> has_hung_up;
  /// The ids of the sessions that the client has opened and not closed.
  std::set<std::string> sessions;
};

/// Returns the reply to one message. Throws a Refusal if the bytes are not a Thrift message.
std::string AnswerMessage(Client& client, std::string_view message);

/// Encodes a TApplicationException, which any client takes for the failure of its call.
std::string ExceptionMessage(const Refusal& refusal);

std::vector<Route> Routes();

}  // namespace mlv::server::thrift
