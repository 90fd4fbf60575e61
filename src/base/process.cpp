#include "base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/error_code.h"

namespace mlv {
namespace {

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!changes.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> AsPointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns the descriptor of an in-memory file that holds `bytes`, or -1. Unlike a pipe, it needs no writer thread.
int FileHolding(const std::string& bytes) {
  const int file = ::memfd_create("input", MFD_CLOEXEC);
  if (file < 0 || ::pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes)) return file;
  ::close(file);
  return -1;
}

/// Makes a socket pair and returns the child's end, or -1. Unlike a pipe, a socket can be written without SIGPIPE.
int SocketTo(int& near_end) {
  std::array<int, 2> ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  near_end = ends[0];
  return ends[1];
}

/// Starts a process with `streams` as its standard input, output and error, in the process group `group` or else a new
/// one. Returns an errno value, or 0 on success.
int Spawn(pid_t& id, const ProcessRequest& request, const std::array<int, 3>& streams, pid_t group = 0) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) posix_spawn_file_actions_adddup2(&actions, streams.at(number), number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A server blocks and ignores signals that its children must heed.
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::vector<std::string> arguments = request.arguments;
  std::vector<std::string> variables = EnvironmentWith(request.environment);
  const int failure = ::posix_spawnp(&id, arguments.at(0).c_str(), &actions, &attributes, AsPointers(arguments).data(),
                                     AsPointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

void CloseStream(int& stream) {
  if (stream >= 0) ::close(stream);
  stream = -1;
}

/// Returns the bytes that can be read without blocking, and closes the stream at end of file.
std::string ReadWaiting(int& stream) {
  constexpr size_t kMostAtOnce = size_t{4} << 20U;
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (stream >= 0 && bytes.size() < kMostAtOnce) {
    const ssize_t count = ::read(stream, buffer.data(), buffer.size());
    if (count == 0) CloseStream(stream);
    if (count <= 0) break;
    bytes.append(buffer.data(), static_cast<size_t>(count));
  }
  return bytes;
}

}  // namespace

Process::Process(const ProcessRequest& request) : most_bytes_(request.most_bytes) {
  std::array<int, 2> output{-1, -1};
  std::array<int, 2> errors{-1, -1};
  int input = request.is_interactive ? SocketTo(input_) : FileHolding(request.input);
  const bool is_ready = input >= 0 && ::pipe2(output.data(), O_CLOEXEC) == 0 && ::pipe2(errors.data(), O_CLOEXEC) == 0;
  const int failure = is_ready ? Spawn(id_, request, {input, output[1], errors[1]}) : errno;
  for (int* stream : {&input, &output[1], &errors[1]}) CloseStream(*stream);
  output_ = output[0];
  errors_ = errors[0];
  for (int* stream : {&output_, &errors_}) {
    if (failure != 0) CloseStream(*stream);
    if (*stream >= 0) ::fcntl(*stream, F_SETFL, O_NONBLOCK);
  }
  if (failure != 0) {
    EndInput();
    throw Error(ErrorCode::kExecution,
                fmt::format("cannot start {}: {}", request.arguments.at(0), std::generic_category().message(failure)));
  }
  if (request.dies_with_parent) StartWatchdog();
}

// The watchdog blocks on a pipe that is never written. Its read returns when this process dies, and it then kills the
// child's process group.
void Process::StartWatchdog() {
  std::array<int, 2> ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const ProcessRequest request{.arguments = {"/bin/sh", "-c", "trap '' INT TERM; read -r line; kill -KILL 0"}};
  if (Spawn(watchdog_, request, {ends[0], ends[0], ends[0]}, id_) != 0) watchdog_ = 0;
  CloseStream(ends[0]);
  lifeline_ = ends[1];
}

Process::~Process() {
  Signal(SIGKILL);
  if (!has_ended_) ::waitpid(id_, nullptr, 0);
  if (watchdog_ != 0 && ::kill(watchdog_, SIGKILL) == 0) ::waitpid(watchdog_, nullptr, 0);
  CloseStream(lifeline_);
  CloseStream(input_);
  CloseStream(output_);
  CloseStream(errors_);
}

std::optional<ProcessResult> Process::Wait(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!has_ended_) {
    int status = 0;
    has_ended_ = ::waitpid(id_, &status, WNOHANG) != 0;
    Drain();
    if (has_ended_) {
      result_.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
      result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    } else if (std::chrono::steady_clock::now() >= deadline) {
      return std::nullopt;
    } else {
      // A child of the child may keep the pipes open after it has ended, so their end cannot be waited for.
      std::array streams{pollfd{.fd = output_, .events = POLLIN}, pollfd{.fd = errors_, .events = POLLIN}};
      ::poll(streams.data(), streams.size(), output_ < 0 && errors_ < 0 ? 1 : 20);
    }
  }
  return result_;
}

std::optional<ProcessResult> Process::WaitForOutput(std::chrono::milliseconds timeout) {
  if (output_ < 0) return Wait(timeout);
  pollfd stream{.fd = output_, .events = POLLIN};
  if (result_.output.empty()) ::poll(&stream, 1, static_cast<int>(timeout.count()));
  return Wait({});
}

void Process::Send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno != EAGAIN || Wait(std::chrono::milliseconds(1))) {
      return;
    }
  }
}

void Process::EndInput() { CloseStream(input_); }

std::string Process::TakeOutput() { return std::exchange(result_.output, {}); }

void Process::Signal(int number) const {
  if (!has_ended_) ::kill(-id_, number);
}

void Process::Drain() {
  result_.output += ReadWaiting(output_).substr(0, most_bytes_ - result_.output.size());
  result_.errors += ReadWaiting(errors_);
  if (result_.errors.size() > most_bytes_) result_.errors.erase(0, result_.errors.size() - most_bytes_);
}

}  // namespace mlv
