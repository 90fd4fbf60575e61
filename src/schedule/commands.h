#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/process.h"
#include "lake/task.h"

// The commands of tasks. A lake only names a command. What it does is up to whoever runs `mlv`, in a variable of the
// environment, so that nobody who can write to the lake can run a program of their choice.
namespace mlv::schedule {

/// "MLV_COMMAND_POWER_BI" for "power_bi". Throws kInvalidName unless the name has only letters, digits and underscores.
std::string VariableOfCommand(std::string_view name);

/// Throws kNotAllowed, kTaskFailed with the end of what it printed, or kCancelled.
void RunCommand(lake::Lake& lake, const lake::Task& task, const std::string& run_id);

/// Runs a line of the shell with further variables and without the server's tokens. Throws kCancelled.
ProcessResult RunInShell(const std::string& line, const std::map<std::string, std::string>& variables,
                         size_t most_bytes = size_t{1} << 16U);

/// For ProcessRequest::environment.
std::map<std::string, std::string> WithoutTokens();
/// "ended with status 3" or "was killed by signal 9".
std::string DescribeExit(const ProcessResult& exit);

}  // namespace mlv::schedule
