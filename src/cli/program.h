#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "cli/arguments.h"

namespace mlv::cli {

/// Runs the command that `prepare` gives, if any, prints an error of either, and returns the exit status.
int RunCommand(const std::function<std::optional<Invocation>()>& prepare);

/// Thrown to end the program with status 3, when `--exit-code` is given and there are changes.
struct HasChanges : std::exception {};

/// Runs `mlv`. Returns the exit status: 0 when done, 1 when the work failed, 2 for wrong usage, 3 for HasChanges.
int RunProgram(int argc, const char* const* argv);

}  // namespace mlv::cli
