#include "schedule/commands.h"

#include <fmt/format.h>

#include <csignal>

#include "base/cancellation.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/lake.h"

namespace mlv::schedule {
namespace {

ProcessResult WaitUnlessCancelled(Process& process) {
  using std::chrono::milliseconds;
  try {
    while (true) {
      if (std::optional<ProcessResult> result = process.Wait(milliseconds(100))) return std::move(*result);
      ThrowIfCancelled();
    }
  } catch (const Error&) {
    process.Signal(SIGTERM);
    process.Wait(milliseconds(1500));
    throw;
  }
}

}  // namespace

std::string VariableOfCommand(std::string_view name) {
  const std::string upper = ToUpper(name);
  if (upper.empty() || upper.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos) {
    throw Error(ErrorCode::kInvalidName,
                fmt::format("the name of a command has only letters, digits and _, unlike {}", Quote(name)));
  }
  return "MLV_COMMAND_" + upper;
}

ProcessResult RunInShell(const std::string& line, const std::map<std::string, std::string>& variables,
                         size_t most_bytes) {
  // The command dies with this process. If it outlived its run, it would still be at work beside the command of the
  // retry.
  ProcessRequest request{.arguments = {"/bin/sh", "-c", line},
                         .environment = {{"MLV_TOKEN", ""}, {"MLV_READ_TOKEN", ""}},
                         .most_bytes = most_bytes,
                         .dies_with_parent = true};
  request.environment.insert(variables.begin(), variables.end());
  Process process(request);
  return WaitUnlessCancelled(process);
}

void RunCommand(lake::Lake& lake, const lake::Task& task, const std::string& run_id) {
  constexpr size_t kBytesShown = 500;
  const std::string variable = VariableOfCommand(task.command);
  const std::optional<std::string> text = FromEnvironment(variable.c_str());
  if (!text) {
    throw Error({.code = ErrorCode::kNotAllowed,
                 .message = fmt::format("the command {} is not allowed here", Quote(task.command)),
                 .hint = fmt::format("Start mlv with --allow-command {}='PROGRAM ARGUMENTS', or set {}.", task.command,
                                     variable)});
  }
  const ProcessResult exit = RunInShell(
      *text,
      {{"MLV_LAKE", lake.location()}, {"MLV_TARGET", ""}, {"MLV_RUN_ID", run_id}, {"MLV_TASK", task.name.ToString()}},
      kBytesShown);
  if (exit.exit_status == 0 && exit.signal == 0) return;
  ThrowTaskFailed(fmt::format("the command {} {}", Quote(task.command), DescribeExit(exit)),
                  ToValidUtf8(Trim(exit.errors)));
}

void ThrowTaskFailed(const std::string& summary, const std::string& detail) {
  throw Error({.code = ErrorCode::kTaskFailed,
               .message = detail.empty() ? summary : summary + ": " + detail,
               .without_values = summary});
}

std::string DescribeExit(const ProcessResult& exit) {
  return exit.signal != 0 ? fmt::format("was killed by signal {}", exit.signal)
                          : fmt::format("ended with status {}", exit.exit_status);
}

}  // namespace mlv::schedule
