#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "cli/arguments.h"

namespace mlv::cli {

/// Runs the command that `prepare` gives, if any, prints an error of either, and returns the exit status.
int RunCommand(const std::function<std::optional<Invocation>()>& prepare);

/// Ends the program with the status 3, for an option that asks to be told of changes.
struct HasChanges : std::exception {};

/// All of `mlv`. Returns the exit status: 0 when done, 1 when the work failed, 2 for wrong usage.
int RunProgram(int argc, const char* const* argv);

}  // namespace mlv::cli
