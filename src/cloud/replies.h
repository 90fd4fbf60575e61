#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "storage/remote/object_client.h"

// Translates HTTP replies to answers, in the ways that S3 and Azure have in common.
namespace mlv::cloud {

/// A reply that is not a success. Its body is left out, since servers quote keys and signatures there.
struct Failure {
  int status = 0;
  /// The service's error code, such as "NoSuchKey".
  std::string code;
  std::string retry_after;
};

inline std::string LowerCase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

inline std::string AsCause(const std::string& message) {
  std::string line = message.substr(0, message.find_first_of("\r\n"));
  while (line.ends_with('.') || line.ends_with(' ')) line.pop_back();
  return LowerCase(std::move(line));
}

inline storage::Answer NoAnswer(const std::string& message) {
  return {.outcome = storage::Outcome::kTryAgain, .cause = "no answer from the store: " + AsCause(message)};
}

inline storage::Answer UntrustedServer() {
  return {.outcome = storage::Outcome::kRefused,
          .cause = "the server's certificate is not trusted; SSL_CERT_FILE can name a file of those that are"};
}

inline storage::Answer AnswerWith(storage::Outcome outcome, const std::string& meaning, const Failure& failure) {
  const bool is_name = std::ranges::all_of(failure.code, [](unsigned char letter) { return std::isalnum(letter); });
  const std::string code = is_name && !failure.code.empty() ? " " + failure.code : "";
  int seconds = 0;
  std::from_chars(failure.retry_after.data(), failure.retry_after.data() + failure.retry_after.size(), seconds);
  return {.outcome = outcome,
          .cause = meaning + " (HTTP " + std::to_string(failure.status) + code + ")",
          .retry_after_millis = int64_t{std::max(seconds, 0)} * 1000};
}

/// Classifies a failure by its HTTP status, for error codes without a special meaning. A bare 404 is kRefused and not
/// kMissing: it may come from a wrong endpoint, and a file that is taken for missing would give wrong rows.
inline storage::Answer AnswerByStatus(const Failure& failure) {
  using enum storage::Outcome;
  switch (failure.status) {
    case 401:
    case 403:
      return AnswerWith(kRefused, "access is denied", failure);
    case 412:
      return AnswerWith(kConditionFailed, "the condition does not hold", failure);
    case 429:
    case 503:
      return AnswerWith(kTryAgain, "the store is busy", failure);
    case 501:
    case 505:
      return AnswerWith(kRefused, "the store does not support the request", failure);
    default:
      if (failure.status == 408 || failure.status >= 500) return AnswerWith(kTryAgain, "the store failed", failure);
      return AnswerWith(kRefused, "the store refused the request", failure);
  }
}

inline constexpr int kRangeNotSatisfiable = 416;

/// Checks the length of a body, and cuts it to the range where the server sent the whole object instead.
inline storage::Answer KeepRange(std::string& bytes, int64_t promised_size, bool is_partial,
                                 std::optional<storage::ByteRange> range) {
  if (std::cmp_less(bytes.size(), promised_size)) return NoAnswer("the reply was cut short");
  if (range && !is_partial) bytes = bytes.substr(std::min<size_t>(range->offset, bytes.size()), range->size);
  return {};
}

inline std::string Unquoted(std::string tag) {
  std::erase(tag, '"');
  return tag;
}

inline std::string Quoted(const std::string& tag) { return '"' + tag + '"'; }

inline int64_t Micros(std::chrono::system_clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
}

/// Makes the entry of a listing for `key`. A key that ends with '/' is a folder.
inline storage::ObjectInfo Listed(std::string key) {
  const bool is_folder = key.ends_with('/');
  while (key.ends_with('/')) key.pop_back();
  return {.key = std::move(key), .is_folder = is_folder};
}

}  // namespace mlv::cloud
