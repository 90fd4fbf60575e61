#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/run.h"

// How a child process reports to the server that started it. Each message is a line with its kind and the size of its
// payload, and then that payload.
namespace mlv::runs {

enum class MessageKind : char {
  kStep = 's',    // A step of a run has ended. The payload is its result, as lake::StepResultToJson spells it.
  kRun = 'r',     // The run has ended. The payload is as EncodeRunOutcome spells it.
  kError = 'e',   // The run could not start. The payload is as lake::ErrorToJson spells it.
  kStatus = 'h',  // The HTTP status of the answer to a query.
  kBody = 'b',    // The body of that answer.
};

struct ChildMessage {
  MessageKind kind = MessageKind::kStep;
  std::string_view payload;
};

/// For the child. It writes to standard output, and does not fail, since a run goes on if its server has died.
void SendToParent(MessageKind kind, std::string_view payload);
/// For the server. A message that the child's death has cut short is left out.
std::vector<ChildMessage> ReadChildMessages(std::string_view output);

/// These two leave out the run's id and origin, which the server knows.
std::string EncodeRunOutcome(const lake::RunResult& run);
void DecodeRunOutcome(std::string_view payload, lake::RunResult& run);

}  // namespace mlv::runs
