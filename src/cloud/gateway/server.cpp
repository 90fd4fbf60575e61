// A scan opens many connections at once.
#define CPPHTTPLIB_LISTEN_BACKLOG 512
#include <httplib.h>
#include <pthread.h>

#include <csignal>
#include <thread>

#include "storage/remote/gateway_server.h"

namespace mlv::cloud {
namespace {

/// Gives each connection its own thread. DuckDB keeps a connection open for each file of a scan, and in a pool of fixed
/// size those would starve the next.
class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> work) override {
    try {
      std::thread(std::move(work)).detach();
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }
  void shutdown() override {}
};

void Answer(storage::ServedFiles& files, const httplib::Request& request, httplib::Response& response) {
  // The store has done the retrying, and DuckDB does not repeat a request after this status.
  constexpr int kFailedDependency = 424;
  const std::optional<int64_t> size = files.SizeOf(request.target);
  if (!size || request.ranges.size() > 1) {
    response.status = httplib::NotFound_404;
    return;
  }
  const auto [first, last] = request.ranges.empty() ? httplib::Range(0, *size - 1) : request.ranges.front();
  // The bytes are read before the headers are sent, while a failure can still be reported by the status.
  std::optional<std::string> bytes = "";
  if (request.method != "HEAD")
    bytes =
        first < 0 || last < first || last >= *size ? std::nullopt : files.Read(request.target, first, last - first + 1);
  if (!bytes) {
    response.status = kFailedDependency;
    return;
  }
  response.set_header("Last-Modified", "Sat, 01 Jan 2000 00:00:00 GMT");
  response.set_header("ETag", "\"unchanging\"");
  response.set_content_provider(
      static_cast<size_t>(*size), "application/octet-stream",
      [body = std::make_shared<std::string>(*std::move(bytes))](size_t, size_t, httplib::DataSink& sink) {
        return sink.write(body->data(), body->size());
      });
}

void Serve(httplib::Server& server) {
  // Signals are for the program's own threads, and those that this one starts inherit its mask.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  server.listen_after_bind();
}

}  // namespace
}  // namespace mlv::cloud

[[gnu::visibility("default")]] int MlvStartGateway(mlv::storage::ServedFiles& files) {
  static httplib::Server& server = *new httplib::Server();
  server.new_task_queue = [] { return new mlv::cloud::ThreadPerConnection(); };
  // The library's default would let another process listen on the same port.
  server.set_socket_options([](int /*socket*/) {});
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_write_timeout(std::chrono::minutes(10));
  server.set_pre_routing_handler([&files](const httplib::Request& request, httplib::Response& response) {
    mlv::cloud::Answer(files, request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = server.bind_to_any_port("127.0.0.1");
  if (port >= 0) std::thread(mlv::cloud::Serve, std::ref(server)).detach();
  return port;
}
