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

/// Where a message came from.
struct Client {
  Api& api;
  /// Called for each message, so that a token which is revoked ends at once. Throws a Refusal.
  std::function<Caller()> identify;
  std::function<bool()> has_hung_up;
  /// The ids of the sessions that it has opened and not closed.
  std::set<std::string> sessions;
};

/// Gives the reply to one message. Throws a Refusal for bytes that are no message.
std::string AnswerMessage(Client& client, std::string_view message);

/// A reply that any client takes for the failure of its call.
std::string ExceptionMessage(const Refusal& refusal);

std::vector<Route> Routes();

}  // namespace mlv::server::thrift
