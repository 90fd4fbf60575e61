#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json.h"
#include "server/http.h"

// Helpers for building responses, and the exception that becomes an error response.
namespace mlv::server {

/// An error with an HTTP status. Routes throw it where no mlv::Error says the same.
struct Refusal : std::exception {
  Refusal(int status, std::string code, std::string message, std::string hint = {});
  explicit Refusal(const Error& error);

  int status;
  std::string code;
  std::string message;
  std::string hint;
  std::optional<Location> location;
};

/// Throws a Refusal with the status 400, for a request whose parameters or body are wrong.
[[noreturn]] void ThrowInvalid(std::string message, std::string hint = {});
/// Converts the exception that is being handled to a Refusal. Call it only in a catch block.
Refusal CurrentRefusal();
Json RefusalJson(const Refusal& refusal);
/// Parses a response that RefusalReply has made.
Refusal RefusalOf(const Response& response);
/// Formats a refusal as "[CODE] message. Hint. (line 1, column 8)", since Spark's clients look for a code in brackets.
std::string RefusalText(const Refusal& refusal);

Response Reply(const Json& body, int status = 200);
Response RefusalReply(const Refusal& refusal);

}  // namespace mlv::server
