#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace mlv::notify {

struct PostOptions {
  /// The bearer token to send, or "" for none.
  std::string bearer_key;
  int attempts = 3;
  /// How long each attempt may take.
  long timeout_seconds = 8;
};

struct PostFailure {
  /// Why the request failed. The text shows neither the URL nor the key.
  std::string cause;
  /// The pause that the receiver asked for with Retry-After, or zero.
  std::chrono::seconds retry_after{0};
};

struct HttpReply {
  /// The HTTP status. It is 0 if there was no response, and then `body` has the cause.
  long status = 0;
  std::string body;
  std::string location;
  /// The pause that the receiver asked for with Retry-After, or zero.
  std::chrono::seconds retry_after{0};

  /// Whether the same request may well succeed later.
  bool IsTransientFailure() const { return status == 0 || status == 429 || status >= 500; }
};

/// Makes one request: a POST of JSON, or a GET if there is no body. It follows no redirects, and truncates a very long
/// reply.
HttpReply Request(const std::string& url, const std::optional<std::string>& body, const PostOptions& options);

/// Posts JSON with retries, and returns nothing on success. Between attempts it waits as Retry-After says, for up to
/// half a minute in all.
[[nodiscard]] std::optional<PostFailure> PostJson(const std::string& url, const std::string& body,
                                                  const PostOptions& options = {});

}  // namespace mlv::notify
