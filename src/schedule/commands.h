#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/process.h"
#include "lake/task.h"

// The commands that tasks run. A lake stores only a command's name. Whoever runs `mlv` defines the command in an
// environment variable, so that write access to the lake is not enough to run an arbitrary program.
namespace mlv::schedule {

/// Returns the environment variable that defines a command, such as "MLV_COMMAND_POWER_BI" for "power_bi". Throws
/// kInvalidName unless the name has only letters, digits and underscores.
std::string VariableOfCommand(std::string_view name);

/// Runs a task's command. Throws kNotAllowed, kCancelled, or kTaskFailed with the end of the command's standard error.
void RunCommand(lake::Lake& lake, const lake::Task& task, const std::string& run_id);

/// Runs a shell command with additional environment variables, and without the server's tokens. Throws kCancelled.
ProcessResult RunInShell(const std::string& line, const std::map<std::string, std::string>& variables,
                         size_t most_bytes = size_t{1} << 16U);

/// Throws kTaskFailed with `summary` and then `detail`, which may be empty. The detail comes from another program and
/// may quote rows or a password, so the ledger gets only the summary.
[[noreturn]] void ThrowTaskFailed(const std::string& summary, const std::string& detail = {});

/// Returns a phrase such as "ended with status 3" or "was killed by signal 9".
std::string DescribeExit(const ProcessResult& exit);

}  // namespace mlv::schedule
