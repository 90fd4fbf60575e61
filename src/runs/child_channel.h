#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "lake/run.h"

// How a worker and the program that started it talk, over the worker's standard input and output. Each message is a
// line with its kind and the size of its payload, and then that payload. The Python package speaks this too.
namespace mlv::runs {

enum class MessageKind : char {
  // Jobs, of which a worker does one at a time.
  kCommand = 'c',  // See cli/worker_command.cpp.
  kQuery = 'q',    // As server::EncodeJob spells it.

  kStep = 's',     // A step of a run has ended. The payload is its result, as lake::StepResultToJson spells it.
  kRun = 'r',      // The run has ended. The payload is as EncodeRunOutcome spells it.
  kError = 'e',    // The run could not start. The payload is as lake::ErrorToJson spells it.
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
  MessageKind kind = MessageKind::kStep;
  std::string payload;
};

std::string FrameMessage(MessageKind kind, std::string_view payload);
/// Takes the first message from some bytes, if it is whole.
std::optional<ChildMessage> TakeMessage(std::string& bytes);

/// The worker's end. It takes standard input and output for itself, so that nothing which a command prints or reads can
/// mix with its messages. Any thread may send.
class ParentChannel {
 public:
  ParentChannel();

  /// It does not fail, since a run goes on if its server has died.
  void Send(MessageKind kind, std::string_view payload);
  /// Empty after the timeout, or once the parent has closed its end. A negative timeout is none.
  std::optional<ChildMessage> Receive(std::chrono::milliseconds timeout);
  bool is_closed() const { return is_closed_; }
  /// Returns when the parent has closed its end, or has died. It is for another thread than the one that receives.
  void AwaitHangUp() const;

 private:
  int input_;
  int output_;
  std::mutex sending_;
  std::string received_;
  bool is_closed_ = false;
};

/// These two leave out the run's id and origin, which the server knows.
std::string EncodeRunOutcome(const lake::RunResult& run);
void DecodeRunOutcome(std::string_view payload, lake::RunResult& run);

}  // namespace mlv::runs
