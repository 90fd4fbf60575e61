#include "cli/program.h"

#include <csignal>

#include "base/error_code.h"
#include "cli/arguments.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;
constexpr int kHasChanges = 3;

int RunInvocation(const Invocation& invocation) {
  try {
    return invocation.command(invocation) ? kDone : kFailed;
  } catch (const HasChanges&) {
    return kHasChanges;
  }
}

}  // namespace

int RunCommand(const std::function<std::optional<Invocation>()>& prepare) {
  try {
    const std::optional<Invocation> invocation = prepare();
    const int status = invocation ? RunInvocation(*invocation) : kDone;
    FlushResults();
    return status;
  } catch (const ClosedPipe&) {
    // The process dies by SIGPIPE as other programs do, for which shells print no message.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
    return kFailed;
  } catch (const std::exception&) {
    const Error error = CurrentError();
    ShowError(error);
    return error.code() == ErrorCode::kUsage ? kWrongUsage : kFailed;
  }
}

int RunProgram(int argc, const char* const* argv) {
  // With the signal ignored, a closed pipe throws and unwinds the stack, which removes temporary files.
  std::signal(SIGPIPE, SIG_IGN);
  return RunCommand([&] { return ParseArguments(argc, argv); });
}

}  // namespace mlv::cli
