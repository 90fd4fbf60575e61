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

// HTTP/1.1, as plain values.
namespace mlv::server {

struct Request {
  /// HEAD arrives as GET.
  std::string method;
  /// The parts between slashes, decoded.
  std::vector<std::string> path;
  std::multimap<std::string, std::string> parameters;
  /// By name in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
  /// Only for an upload, whose `body` is empty: passes it on piece by piece, for as long as `take` returns true. False
  /// unless all of it came and was taken.
  std::function<bool(const std::function<bool(std::string_view)>& take)> read_body;
  /// The client's IP address.
  std::string peer;
  /// The status for a request that could not be read in full, such as 413; else 0.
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
  /// If set, it gives the pieces that follow `body`, and then an empty one. If it throws, the connection is cut.
  std::function<std::string()> read_more;
};

/// A PUT below this path has its body streamed.
inline constexpr std::string_view kUploadsPath = "/api/v1/files/";

class HttpServer {
 public:
  /// Must not throw. It is called on many threads.
  using Handler = std::function<Response(const Request&)>;

  /// Takes the port, and answers nothing yet. Throws kExecution, or kUsage for a certificate.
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
