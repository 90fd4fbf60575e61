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

/// Describes a child process to start.
struct ProcessRequest {
  /// The program, which is looked up on PATH, and its arguments. No shell sees them.
  std::vector<std::string> arguments;
  /// Variables that the child gets on top of this process's own. An empty value removes a variable.
  std::map<std::string, std::string> environment;
  std::string input;
  /// The most bytes kept of each stream: the start of standard output, and the end of standard error.
  size_t most_bytes = size_t{1} << 20U;
  /// Whether the child and its own children are killed if this process dies first.
  bool dies_with_parent = false;
  /// Whether standard input stays open for Process::Send, instead of holding `input`.
  bool is_interactive = false;
};

struct ProcessResult {
  /// The exit status is 0 if a signal ended the process, and the signal is 0 if it exited.
  int exit_status = 0;
  int signal = 0;
  std::string output;
  std::string errors;
};

/// A child process in its own process group. Not thread-safe. The destructor kills the child if it is still running.
class Process {
 public:
  /// Throws kExecution if the program cannot be started.
  explicit Process(const ProcessRequest& request);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Waits for the process to end. Returns nothing if it is still running after `timeout`.
  std::optional<ProcessResult> Wait(std::chrono::milliseconds timeout);
  /// Like Wait, but also returns as soon as TakeOutput has something to give.
  std::optional<ProcessResult> WaitForOutput(std::chrono::milliseconds timeout);
  /// Writes to the child's standard input. The bytes are silently lost if the child has ended.
  void Send(std::string_view bytes);
  void EndInput();
  /// Returns and clears the standard output that Wait has collected since the last call.
  std::string TakeOutput();
  /// Sends a signal to the child's whole process group.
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
