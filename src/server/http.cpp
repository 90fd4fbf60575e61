#include "server/http.h"

// The library's default backlog of five would drop connections in a burst. Its limit on forms is lifted because `curl
// -d` labels any body as a form.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_FORM_URL_ENCODED_PAYLOAD_MAX_LENGTH SIZE_MAX
// Routes are matched by a regular expression, which takes stack for each character.
#define CPPHTTPLIB_REQUEST_URI_MAX_LENGTH 4096
#define CPPHTTPLIB_OPENSSL_SUPPORT
#include <httplib.h>

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::server {
namespace {

/// Further connections wait until one is closed.
constexpr int kMostConnections = 128;
constexpr time_t kIdleSeconds = 2;

/// Serves each connection on a new thread. A pool would keep the stack and the allocator's cache of every thread that
/// has ever answered.
class ThreadForEachConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return open_ < kMostConnections; });
    try {
      std::thread([this, serve = std::move(serve)] {
        serve();
        const std::scoped_lock ending(mutex_);
        --open_;
        ended_.notify_all();
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++open_;
    return true;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return open_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  int open_ = 0;
};

Request ToRequest(const httplib::Request& source) {
  Request request{.method = source.method == "HEAD" ? "GET" : source.method,
                  .body = source.body,
                  .peer = source.remote_addr,
                  .is_abandoned = source.is_connection_closed};
  // Split before decoding, since a name may hold an encoded slash.
  const std::string_view target = source.target;
  const size_t mark = std::min(target.find('?'), target.size());
  for (const std::string_view part : Split(target.substr(0, mark), '/')) {
    if (!part.empty()) request.path.push_back(httplib::decode_path_component(std::string(part)));
  }
  request.parameters.insert(source.params.begin(), source.params.end());
  for (const auto& [name, value] : source.headers) request.headers[ToLower(name)] = value;
  return request;
}

void Send(Response response, httplib::Response& target) {
  target.status = response.status;
  for (const auto& [name, value] : response.headers) target.set_header(name, value);
  if (!response.read_more) {
    if (!response.body.empty()) target.set_content(std::move(response.body), response.content_type);
    return;
  }
  const std::string type = response.content_type;
  target.set_chunked_content_provider(type, [response = std::move(response)](size_t offset, httplib::DataSink& sink) {
    try {
      const std::string piece = offset == 0 ? response.body : response.read_more();
      if (!piece.empty()) return sink.write(piece.data(), piece.size());
      sink.done();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  });
}

/// Reads a request's body at most once, and only when its route asks for it.
class BodyReader {
 public:
  BodyReader(const httplib::Request& source, const httplib::ContentReader& reader)
      : reader_(&reader), is_unread_(!source.is_multipart_form_data()) {}

  /// Passes the body to `take`. Once `take` refuses, up to 64 MB more are read and dropped, since a client reads the
  /// response only after it has sent everything.
  bool Read(const std::function<bool(std::string_view)>& take) {
    constexpr size_t kMostDropped = size_t{64} << 20U;
    if (!std::exchange(is_unread_, false)) return false;
    size_t dropped = 0;
    is_at_end_ = (*reader_)([&](const char* bytes, size_t size) {
      if (dropped > 0 || !take({bytes, size})) dropped += size;
      return dropped < kMostDropped;
    });
    return is_at_end_ && dropped == 0;
  }

  /// Drains an unread body, and returns whether the connection can take another request.
  bool Finish() {
    Read([](std::string_view) { return false; });
    return is_at_end_;
  }

 private:
  const httplib::ContentReader* reader_;
  bool is_unread_;
  bool is_at_end_ = false;
};

Response AnswerWithBody(const HttpServer::Handler& handler, const httplib::Request& source, BodyReader body,
                        size_t most_bytes) {
  Request request = ToRequest(source);
  if (request.method == "PUT" && source.path.starts_with(kUploadsPath)) {
    request.read_body = [&body](const auto& take) { return body.Read(take); };
  } else if (!body.Read([&](std::string_view bytes) { return (request.body += bytes).size() <= most_bytes; })) {
    request.fault = request.body.size() > most_bytes ? 413 : 400;
  }
  Response response = handler(request);
  if (!body.Finish()) response.headers["Connection"] = "close";
  return response;
}

std::unique_ptr<httplib::Server> MakeServer(const std::optional<Tls>& tls) {
  if (!tls) return std::make_unique<httplib::Server>();
  // The dummy password keeps OpenSSL from asking for one on the terminal.
  auto server =
      std::make_unique<httplib::SSLServer>(tls->certificate.c_str(), tls->key.c_str(), nullptr, nullptr, "none");
  if (server->is_valid()) return server;
  throw Error({.code = ErrorCode::kUsage,
               .message = tls->certificate + " and " + tls->key + " are not a certificate and its key",
               .hint = "Give two files in PEM. The key must have no password."});
}

}  // namespace

std::string Request::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::optional<std::string> Request::Parameter(const std::string& name) const {
  const std::vector<std::string> values = Parameters(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Request::Parameters(const std::string& name) const {
  std::vector<std::string> values;
  for (auto [entry, end] = parameters.equal_range(name); entry != end; ++entry) values.push_back(entry->second);
  return values;
}

struct HttpServer::State {
  std::unique_ptr<httplib::Server> server;
  int port = 0;
  size_t most_body_bytes = 0;
  Handler handler;
  std::thread listener;
};

HttpServer::HttpServer(const Options& options) : state_(std::make_unique<State>()) {
  const std::string& host = options.host;
  const int port = options.port;
  state_->server = MakeServer(options.tls);
  httplib::Server& server = *state_->server;
  server.new_task_queue = [] { return new ThreadForEachConnection(); };
  state_->most_body_bytes = static_cast<size_t>(options.limits.body_bytes);
  server.set_payload_max_length(SIZE_MAX);
  server.set_keep_alive_timeout(kIdleSeconds);
  server.set_tcp_nodelay(true);
  // The library's default options would let a second server bind the same port and take half of the requests.
  server.set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  errno = 0;
  state_->port = port == 0 ? server.bind_to_any_port(host) : port;
  if (port == 0 ? state_->port > 0 : server.bind_to_port(host, port)) return;
  throw Error({.code = ErrorCode::kExecution,
               .message = "cannot listen on " + host + ", port " + std::to_string(port) + ": " +
                          (errno == 0 ? "there is no such address" : std::generic_category().message(errno)),
               .hint = "Choose another with --host or --port; port 0 picks a free one."});
}

HttpServer::~HttpServer() {
  state_->server->stop();
  if (state_->listener.joinable()) state_->listener.join();
}

int HttpServer::port() const { return state_->port; }

void HttpServer::Start(Handler handler) {
  state_->handler = std::move(handler);
  httplib::Server& server = *state_->server;
  const httplib::Server::Handler answer = [this](const httplib::Request& request, httplib::Response& response) {
    Send(state_->handler(ToRequest(request)), response);
  };
  const std::string any = R"([\s\S]*)";
  const httplib::Server::HandlerWithContentReader read_and_answer =
      [this](const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& reader) {
        Send(AnswerWithBody(state_->handler, request, BodyReader(request, reader), state_->most_body_bytes), response);
      };
  server.Get(any, answer)
      .Post(any, answer)
      .Put(any, answer)
      .Patch(any, answer)
      .Delete(any, answer)
      .Options(any, answer);
  server.Post(any, read_and_answer).Put(any, read_and_answer).Patch(any, read_and_answer).Delete(any, read_and_answer);
  // For any other method the library would buffer the whole body, which no route wants.
  server.set_pre_routing_handler([answer](const httplib::Request& request, httplib::Response& response) {
    const bool has_body = request.has_header("Transfer-Encoding") || request.get_header_value_u64("Content-Length") > 0;
    const std::set<std::string> read_by_us{"POST", "PUT", "PATCH", "DELETE"};
    if (!has_body || read_by_us.contains(request.method)) return httplib::Server::HandlerResponse::Unhandled;
    answer(request, response);
    response.set_header("Connection", "close");
    return httplib::Server::HandlerResponse::Handled;
  });
  // The library also calls this handler for our own refusals, which already have a body.
  server.set_error_handler([this](const httplib::Request& source, httplib::Response& response) {
    if (!response.body.empty()) return;
    Request request = ToRequest(source);
    request.fault = response.status;
    Send(state_->handler(request), response);
  });
  state_->listener = std::thread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

}  // namespace mlv::server
