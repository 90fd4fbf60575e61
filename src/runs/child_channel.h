#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "lake/run.h"

// The protocol between a worker and the program that started it, over the worker's standard input and output. Each
// message is a line with its kind and the size of its payload, and then that payload. The Python package speaks it too.
namespace mlv::runs {

enum class MessageKind : char {
  // Jobs, of which a worker does one at a time.
  kCommand = 'c',  // See cli/worker_command.cpp.
  kQuery = 'q',    // The payload is from server::EncodeJob.

  kRun = 'r',      // The run has ended. The payload is from EncodeRunOutcome.
  kError = 'e',    // The run could not start. The payload is from lake::ErrorToJson.
  kWarning = 'w',  // The ledger's upkeep between two runs has failed.
  kStatus = 'h',   // The HTTP status of the answer to a query, or the exit status of a command.
  kBody = 'b',     // The body of that answer, or what the command printed as its results.
  kNotes = 'n',    // What the command printed to standard error.
  kSession = 'v',  // The session after some statements, as statements::Session::Save gives it.
  kColumns = 'k',  // A result starts. See cli/arrow_printer.h for this one and the next.
  kRows = 'a',
  kDone = 'd',  // The job has ended. The payload is kTakesMoreJobs, unless the worker is about to end too.
};

inline constexpr std::string_view kTakesMoreJobs = "more";

struct ChildMessage {
  MessageKind kind = MessageKind::kDone;
  std::string payload;
};

std::string FrameMessage(MessageKind kind, std::string_view payload);
/// Removes the first message from `bytes` and returns it, if it has arrived in full.
std::optional<ChildMessage> TakeMessage(std::string& bytes);

/// The worker's end of the channel. It takes over standard input and output, so that nothing which a command prints or
/// reads can mix with the messages. Any thread may send.
class ParentChannel {
 public:
  ParentChannel();

  /// Sends a message. It ignores errors, since a run goes on if its server has died.
  void Send(MessageKind kind, std::string_view payload);
  /// Returns the next message, or nothing after the timeout or once the parent has closed its end. A negative timeout
  /// waits for ever.
  std::optional<ChildMessage> Receive(std::chrono::milliseconds timeout);
  bool is_closed() const { return is_closed_; }
  /// Blocks until the parent has closed its end or has died. Call it on another thread than the one that receives.
  void AwaitHangUp() const;

 private:
  int input_;
  int output_;
  std::mutex sending_;
  std::string received_;
  bool is_closed_ = false;
};

/// Encode and decode a run's result without its id and origin, which the server knows.
std::string EncodeRunOutcome(const lake::RunResult& run);
void DecodeRunOutcome(std::string_view payload, lake::RunResult& run);

}  // namespace mlv::runs
