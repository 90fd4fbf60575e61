#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mlv {

struct ProcessRequest {
  /// The program, which is looked up on PATH, and its arguments. No shell sees them.
  std::vector<std::string> arguments;
  /// Added to this process's variables; an empty value removes one.
  std::map<std::string, std::string> environment;
  std::string input;
  /// Of each of its two outputs, only so many bytes are kept: the first of one, and the last of the errors.
  size_t most_bytes = size_t{1} << 20U;
  /// It is killed, with its own children, if this process dies while it runs.
  bool dies_with_parent = false;
  /// Its input is what Send gives it, in place of `input`.
  bool converses = false;
};

struct ProcessResult {
  /// One of these is 0.
  int exit_status = 0;
  int signal = 0;
  std::string output;
  std::string errors;
};

/// A child process, in a process group of its own. For one thread at a time. The destructor kills one that still runs.
class Process {
 public:
  /// Throws kExecution if the program cannot be started.
  explicit Process(const ProcessRequest& request);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Empty if it still runs after `timeout`.
  std::optional<ProcessResult> Wait(std::chrono::milliseconds timeout);
  /// As Wait, but it also returns once there is output to take.
  std::optional<ProcessResult> WaitForOutput(std::chrono::milliseconds timeout);
  /// What is sent to a process that has ended is lost.
  void Send(std::string_view bytes);
  void EndInput();
  /// What Wait has read of its output since the last call.
  std::string TakeOutput();
  /// Reaches its own children too.
  void Signal(int number) const;
  pid_t id() const { return id_; }

 private:
  void StartWatchdog();
  void Drain();

  pid_t id_ = 0;
  pid_t watchdog_ = 0;
  int lifeline_ = -1;
  int input_ = -1;
  int output_ = -1;
  int errors_ = -1;
  size_t most_bytes_;
  ProcessResult result_;
  bool has_ended_ = false;
};

}  // namespace mlv
