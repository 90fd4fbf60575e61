#include "engine/python_child.h"

#include <fmt/format.h>

#include <csignal>

#include "base/cancellation.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "storage/remote/modules.h"

namespace mlv::engine {
namespace {

Process StartPython(std::string_view module, const std::string& purpose) try {
  // The program carries its own copy of the package. Running a file of it keeps the working folder off Python's path.
  return Process({.arguments = {FromEnvironment("MLV_PYTHON").value_or("python3"),
                                storage::ModuleFolder() + "/../python/run_module.py", std::string(module)},
                  // A fixed seed lets the same function give the same pickle.
                  .environment = {{"PYTHONHASHSEED", "0"}, {"MLV_TOKEN", ""}, {"MLV_READ_TOKEN", ""}},
                  .most_bytes = size_t{64} << 20U,
                  .is_interactive = true});
} catch (const Error& error) {
  throw Error({.code = error.code(),
               .message = fmt::format("{} needs Python, but {}", purpose, error.message()),
               .hint = "Set MLV_PYTHON to a Python that has PySpark."});
}

std::string TailOfErrors(std::string_view errors) {
  constexpr size_t kBytesShown = 1000;
  return ToValidUtf8(Trim(errors.substr(errors.size() - std::min(errors.size(), kBytesShown))));
}

}  // namespace

PythonChild::PythonChild(std::string_view module, std::string purpose)
    : purpose_(std::move(purpose)), process_(StartPython(module, purpose_)) {}

PythonChild::~PythonChild() {
  process_.EndInput();
  process_.Wait(std::chrono::seconds(5));
}

void PythonChild::Send(const std::string& line) { process_.Send(line + '\n'); }

std::string PythonChild::Receive() {
  while (true) {
    if (std::optional<std::string> line = TryReceive()) return *std::move(line);
    if (CurrentCancellation().stop_requested()) process_.Signal(SIGKILL);
    ThrowIfCancelled();
    process_.WaitForOutput(std::chrono::milliseconds(50));
  }
}

std::optional<std::string> PythonChild::TryReceive() {
  const std::optional<ProcessResult> exit = process_.Wait({});
  received_ += process_.TakeOutput();
  if (const size_t end = received_.find('\n'); end != std::string::npos) {
    std::string line = received_.substr(0, end);
    received_.erase(0, end + 1);
    return line;
  }
  if (!exit) return std::nullopt;
  throw Error(ErrorCode::kExecution,
              fmt::format("the Python process of {} has ended: {}", purpose_, TailOfErrors(exit->errors)));
}

}  // namespace mlv::engine
