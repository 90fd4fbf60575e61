#include "server/thrift/sql_port.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <thrift/transport/TSSLServerSocket.h>
#include <thrift/transport/TSSLSocket.h>
#include <thrift/transport/TServerSocket.h>

#include <atomic>
#include <list>
#include <thread>

#include "base/error_code.h"
#include "base/text.h"
#include "server/log.h"
#include "server/row_stream.h"
#include "server/thrift/service.h"

namespace mlv::server::thrift {
namespace {

namespace transport = apache::thrift::transport;

constexpr size_t kMostSqlConnections = 256;
constexpr int kSignInMillis = 10'000;
/// How long to wait for a client that has stopped reading a reply.
constexpr int kSendMillis = 60'000;
constexpr int64_t kMostSignInBytes = 16'384;

/// One client's connection. Thrift's C++ library has no SASL, so this class does the framing: each frame has a length,
/// and during sign-in a status byte before that.
class SaslConnection {
 public:
  SaslConnection(std::shared_ptr<transport::TSocket> socket, Api& api, Guard& guard)
      : socket_(std::move(socket)),
        guard_(&guard),
        client_{.api = api,
                .identify = [this] { return guard_->Identify(token_, peer_); },
                .has_hung_up = [this] { return HasHungUp(); }} {}

  /// Answers messages until the client has gone, and then closes the client's sessions.
  void Serve() {
    try {
      Converse();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
    }
    for (const std::string& id : client_.sessions) client_.api.sessions().Close(id);
    socket_->close();
  }

 private:
  enum Step : uint8_t { kStart = 1, kGoOn = 2, kBad = 3, kComplete = 5 };

  void Converse() {
    bool is_signed_in = false;
    try {
      SignIn();
      is_signed_in = true;
      socket_->setRecvTimeout(0);
      while (true) Write("", AnswerMessage(client_, ReadFrame(client_.api.options().limits.body_bytes)));
    } catch (const Refusal& refusal) {
      LogEvent("sql_connection_refused", {{"code", refusal.code}});
      is_signed_in ? Write("", ExceptionMessage(refusal)) : Write({static_cast<char>(kBad)}, RefusalText(refusal));
    }
  }

  void SignIn() {
    peer_ = socket_->getPeerAddress();
    socket_->setRecvTimeout(kSignInMillis);
    socket_->setSendTimeout(kSendMillis);
    if (Read(1)[0] != kStart || ReadFrame(kMostSignInBytes) != "PLAIN")
      ThrowInvalid("this port takes only SASL PLAIN", "Sign in with any user name, and a token as the password.");
    Read(1);
    const std::string fields = ReadFrame(kMostSignInBytes);
    token_ = fields.substr(fields.rfind('\0') + 1);
    client_.identify();
    Write({static_cast<char>(kComplete)}, "");
  }

  std::string Read(uint32_t size) {
    std::string bytes(size, '\0');
    socket_->readAll(reinterpret_cast<uint8_t*>(bytes.data()), size);
    return bytes;
  }

  std::string ReadFrame(int64_t most_bytes) {
    const std::string head = Read(sizeof(uint32_t));
    std::string_view rest = head;
    const uint32_t size = ntohl(TakeNumber<uint32_t>(rest));
    if (size <= most_bytes) return Read(size);
    // A client reads the reply only after it has sent everything, so an oversized message is drained, within reason.
    constexpr uint32_t kMostSkipped = 64U << 20U;
    for (uint32_t left = size <= kMostSkipped && !token_.empty() ? size : 0; left > 0;)
      left -= static_cast<uint32_t>(Read(std::min(left, 1U << 16U)).size());
    throw Refusal(413, "MLV_BODY_TOO_LARGE",
                  fmt::format("the message has more than {} bytes", WithThousands(most_bytes)),
                  "Send less. The server's --max-body sets this limit.");
  }

  void Write(std::string frame, std::string_view payload) {
    AppendNumber(frame, htonl(static_cast<uint32_t>(payload.size())));
    frame += payload;
    socket_->write(reinterpret_cast<const uint8_t*>(frame.data()), static_cast<uint32_t>(frame.size()));
    socket_->flush();
  }

  bool HasHungUp() const {
    pollfd stream{.fd = socket_->getSocketFD(), .events = POLLRDHUP};
    return ::poll(&stream, 1, 0) > 0;
  }

  std::shared_ptr<transport::TSocket> socket_;
  Guard* guard_;
  std::string peer_;
  std::string token_;
  Client client_;
};

std::unique_ptr<transport::TServerSocket> MakeListener(const Options& options) {
  if (!options.tls) return std::make_unique<transport::TServerSocket>(options.host, *options.sql_port);
  // Otherwise the library would shut OpenSSL down with its last socket.
  transport::TSSLSocketFactory::setManualOpenSSLInitialization(true);
  const auto factory = std::make_shared<transport::TSSLSocketFactory>();
  factory->loadCertificate(options.tls->certificate.c_str());
  factory->loadPrivateKey(options.tls->key.c_str());
  return std::make_unique<transport::TSSLServerSocket>(options.host, *options.sql_port, factory);
}

void KeepFromChildren(int socket) { ::fcntl(socket, F_SETFD, FD_CLOEXEC); }

}  // namespace

struct SqlPort::State {
  struct Served {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void AcceptOne(Api& api, Guard& guard) {
    auto socket = std::static_pointer_cast<transport::TSocket>(listener->accept());
    connections.remove_if([](const Served& served) { return served.has_ended.load(); });
    if (connections.size() >= kMostSqlConnections) {
      LogEvent("sql_connection_refused", {{"code", "MLV_BUSY"}});
      return;
    }
    Served& served = connections.emplace_back();
    served.thread = std::jthread([&, socket = std::move(socket)] {
      SaslConnection(socket, api, guard).Serve();
      served.has_ended = true;
    });
  }

  std::unique_ptr<transport::TServerSocket> listener;
  std::list<Served> connections;
  std::jthread acceptor;
};

SqlPort::SqlPort(const Options& options) try : state_(std::make_unique<State>()) {
  // The library's own messages are silenced, since the log must have only lines of JSON.
  apache::thrift::GlobalOutput.setOutputFunction([](const char*) {});
  state_->listener = MakeListener(options);
  state_->listener->setListenCallback(KeepFromChildren);
  state_->listener->setAcceptCallback(KeepFromChildren);
  state_->listener->setKeepAlive(true);
  state_->listener->listen();
} catch (const apache::thrift::TException& fault) {
  throw Error(
      {.code = ErrorCode::kExecution,
       .message = fmt::format("cannot listen on {}, port {}: {}", options.host, *options.sql_port, fault.what()),
       .hint = "Choose another with --sql-port; 0 picks a free one."});
}

SqlPort::~SqlPort() {
  state_->acceptor.request_stop();
  state_->listener->interrupt();
  state_->listener->interruptChildren();
}

int SqlPort::port() const { return state_->listener->getPort(); }

void SqlPort::Start(Api& api, Guard& guard) {
  state_->acceptor = std::jthread([state = state_.get(), &api, &guard](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        state->AcceptOne(api, guard);
      } catch (const std::exception&) {
        // The system may be short of files or threads for a moment.
        if (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    }
  });
}

}  // namespace mlv::server::thrift
