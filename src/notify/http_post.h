#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace mlv::notify {

struct PostOptions {
  /// Empty for none.
  std::string bearer_key;
  int attempts = 3;
  /// How long each attempt may take.
  long timeout_seconds = 8;
};

struct PostFailure {
  /// It shows neither the URL nor the key.
  std::string cause;
  /// How long the receiver asked to be left alone, with Retry-After. Zero if it did not.
  std::chrono::seconds retry_after{0};
};

struct HttpReply {
  /// 0 if there was no answer, and then `body` has the cause.
  long status = 0;
  std::string body;
  std::string location;
  /// How long the receiver asks to be left alone.
  std::chrono::seconds retry_after{0};
};

/// One attempt: a POST of JSON, or without a body a GET. It follows no redirection, and keeps the start of a long
/// reply.
HttpReply Request(const std::string& url, const std::optional<std::string>& body, const PostOptions& options);

/// Empty if the receiver took the body. Between attempts it waits as Retry-After says, for up to half a minute in all.
[[nodiscard]] std::optional<PostFailure> PostJson(const std::string& url, const std::string& body,
                                                  const PostOptions& options = {});

}  // namespace mlv::notify
