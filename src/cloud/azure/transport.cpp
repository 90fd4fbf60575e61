#include "cloud/azure/transport.h"

#include <curl/curl.h>

#include <azure/core/io/body_stream.hpp>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "cloud/environment.h"

namespace mlv::cloud::azure {
namespace {

namespace http = Azure::Core::Http;
using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

class ReceivedBody final : public Azure::Core::IO::BodyStream {
 public:
  explicit ReceivedBody(std::string bytes) : bytes_(std::move(bytes)) {}
  int64_t Length() const override { return std::ssize(bytes_); }

 private:
  size_t OnRead(uint8_t* buffer, size_t count, const Azure::Core::Context& /*context*/) override {
    const size_t copied = bytes_.copy(reinterpret_cast<char*>(buffer), count, offset_);
    offset_ += copied;
    return copied;
  }

  std::string bytes_;
  size_t offset_ = 0;
};

size_t Receive(char* bytes, size_t /*unit*/, size_t size, void* body) try {
  static_cast<std::string*>(body)->append(bytes, size);
  return size;
} catch (const std::exception&) {
  return CURL_WRITEFUNC_ERROR;
}

HeaderList HeadersOf(const http::Request& request) {
  // A name without a value stops libcurl from adding that header, which the signature would not cover.
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  const auto headers = request.GetHeaders();
  if (!headers.contains("content-type")) list = curl_slist_append(list, "Content-Type:");
  for (const auto& [name, value] : headers)
    list = curl_slist_append(list, (value.empty() ? name + ";" : name + ": " + value).c_str());
  return {list, curl_slist_free_all};
}

std::unique_ptr<http::RawResponse> ResponseOf(CURL* handle, std::string body) {
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  auto response = std::make_unique<http::RawResponse>(1, 1, static_cast<http::HttpStatusCode>(status), "");
  for (curl_header* header = nullptr; (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;)
    response->SetHeader(header->name, header->value);
  response->SetBodyStream(std::make_unique<ReceivedBody>(std::move(body)));
  return response;
}

class Transport final : public http::HttpTransport {
 public:
  std::unique_ptr<http::RawResponse> Send(http::Request& request, const Azure::Core::Context& context) override {
    Handle handle = Borrow();
    const HeaderList headers = HeadersOf(request);
    const std::vector<uint8_t> sent = request.GetBodyStream()->ReadToEnd(context);
    std::string received;
    curl_easy_setopt(handle.get(), CURLOPT_URL, request.GetUrl().GetAbsoluteUrl().c_str());
    curl_easy_setopt(handle.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle.get(), CURLOPT_WRITEDATA, &received);
    SetMethod(handle.get(), request.GetMethod(), sent);
    const CURLcode code = curl_easy_perform(handle.get());
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) throw UntrustedCertificate();
    if (code != CURLE_OK) throw http::TransportException(curl_easy_strerror(code));
    std::unique_ptr<http::RawResponse> response = ResponseOf(handle.get(), std::move(received));
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
    return response;
  }

 private:
  static void SetMethod(CURL* handle, const http::HttpMethod& method, const std::vector<uint8_t>& body) {
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method.ToString().c_str());
    if (method == http::HttpMethod::Head) curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    if (method != http::HttpMethod::Put && method != http::HttpMethod::Post) return;
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.empty() ? "" : reinterpret_cast<const char*>(body.data()));
  }

  /// Returns an idle handle if there is one, since that still has its connection, and else a new one.
  Handle Borrow() {
    Handle handle(nullptr, curl_easy_cleanup);
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      handle = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!handle) handle.reset(curl_easy_init());
    if (!handle) throw http::TransportException("libcurl could not start");
    curl_easy_reset(handle.get());
    curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle.get(), CURLOPT_CONNECTTIMEOUT, static_cast<long>(kConnectLimit.count()));
    curl_easy_setopt(handle.get(), CURLOPT_LOW_SPEED_TIME, static_cast<long>(kStallLimit.count()));
    curl_easy_setopt(handle.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, Receive);
    if (!certificates_.empty()) curl_easy_setopt(handle.get(), CURLOPT_CAINFO, certificates_.c_str());
    return handle;
  }

  std::string certificates_ = CertificateFile();
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

}  // namespace

std::shared_ptr<http::HttpTransport> MakeTransport() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  return std::make_shared<Transport>();
}

}  // namespace mlv::cloud::azure
