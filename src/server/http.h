#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/options.h"

// An HTTP/1.1 server, with requests and responses as plain values.
namespace mlv::server {

struct Request {
  /// HEAD arrives as GET.
  std::string method;
  /// The segments of the path, percent-decoded.
  std::vector<std::string> path;
  std::multimap<std::string, std::string> parameters;
  /// The headers, by their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
  /// Set only for an upload, whose `body` is empty. Streams the body to `take` for as long as that returns true, and
  /// returns whether the whole body arrived and was taken.
  std::function<bool(const std::function<bool(std::string_view)>& take)> read_body;
  /// The client's IP address.
  std::string peer;
  /// The HTTP status, such as 413, with which to refuse a request that could not be read in full. Otherwise 0.
  int fault = 0;
  /// Whether the client has hung up.
  std::function<bool()> is_abandoned;

  std::string Header(const std::string& name) const;
  std::optional<std::string> Parameter(const std::string& name) const;
  std::vector<std::string> Parameters(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  /// Set for a streamed response. Each call returns the next chunk after `body`, or "" at the end. If it throws, the
  /// connection is cut.
  std::function<std::string()> read_more;
};

/// A PUT below this path has its body streamed.
inline constexpr std::string_view kUploadsPath = "/api/v1/files/";

class HttpServer {
 public:
  /// Answers a request. It is called on many threads, and must not throw.
  using Handler = std::function<Response(const Request&)>;

  /// Binds the port, but answers nothing until Start. Throws kExecution, or kUsage for an invalid certificate.
  explicit HttpServer(const Options& options);
  /// Waits for the requests that are being answered.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  int port() const;
  void Start(Handler handler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlv::server
