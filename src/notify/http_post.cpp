#include "notify/http_post.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "base/certificates.h"
#include "base/environment.h"
#include "base/shared_library.h"

#define MLV_CURL(function) MLV_LIBRARY_FUNCTION("libcurl.so.4", function)

namespace mlv::notify {
namespace {

size_t KeepReply(char* bytes, size_t size, size_t count, void* reply) {
  constexpr size_t kMostBytes = size_t{16} << 20U;
  std::string& kept = *static_cast<std::string*>(reply);
  if (kept.size() < kMostBytes) kept.append(bytes, size * count);
  return size * count;
}

}  // namespace

HttpReply Request(const std::string& url, const std::optional<std::string>& body, const PostOptions& options) {
  // A receiver that asks for longer is more likely broken than busy, and must not silence alerts for days.
  constexpr curl_off_t kLongestRetryAfterSeconds = 3600;
  HttpReply reply;
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(MLV_CURL(curl_easy_init)(), MLV_CURL(curl_easy_cleanup));
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      MLV_CURL(curl_slist_append)(nullptr, "Content-Type: application/json"), MLV_CURL(curl_slist_free_all));
  const auto set = MLV_CURL(curl_easy_setopt);
  set(curl.get(), CURLOPT_URL, url.c_str());
  set(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  set(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  if (body) set(curl.get(), CURLOPT_POSTFIELDS, body->c_str());
  set(curl.get(), CURLOPT_USERAGENT, "LakeViews/" MLV_VERSION);
  set(curl.get(), CURLOPT_WRITEFUNCTION, KeepReply);
  set(curl.get(), CURLOPT_WRITEDATA, &reply.body);
  set(curl.get(), CURLOPT_TIMEOUT, options.timeout_seconds);
  set(curl.get(), CURLOPT_NOSIGNAL, 1L);
  const std::optional<std::string> chosen = FromEnvironment("SSL_CERT_FILE");
  const std::string certificates = chosen ? *chosen : SystemCertificates();
  if (!certificates.empty()) set(curl.get(), CURLOPT_CAINFO, certificates.c_str());
  if (!options.bearer_key.empty()) {
    set(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(curl.get(), CURLOPT_XOAUTH2_BEARER, options.bearer_key.c_str());
  }
  if (const CURLcode code = MLV_CURL(curl_easy_perform)(curl.get()); code != CURLE_OK)
    return {.body = MLV_CURL(curl_easy_strerror)(code)};
  curl_off_t seconds = 0;
  MLV_CURL(curl_easy_getinfo)(curl.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  MLV_CURL(curl_easy_getinfo)(curl.get(), CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, kLongestRetryAfterSeconds));
  if (curl_header* header = nullptr;
      MLV_CURL(curl_easy_header)(curl.get(), "Location", 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
    reply.location = header->value;
  return reply;
}

std::optional<PostFailure> PostJson(const std::string& url, const std::string& body, const PostOptions& options) {
  using std::chrono::milliseconds;
  milliseconds patience = std::chrono::seconds(30);
  for (int attempt = 1;; ++attempt) {
    const HttpReply reply = Request(url, body, options);
    if (reply.status / 100 == 2) return std::nullopt;
    const milliseconds pause = std::max<milliseconds>(reply.retry_after, milliseconds(500 * attempt));
    if (!reply.IsTransientFailure() || attempt == options.attempts || pause > patience) {
      return PostFailure{
          .cause = reply.status == 0 ? reply.body : fmt::format("it answered with status {}", reply.status),
          .retry_after = reply.retry_after};
    }
    std::this_thread::sleep_for(pause);
    patience -= pause;
  }
}

}  // namespace mlv::notify
