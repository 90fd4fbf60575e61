#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/process.h"

namespace mlv::engine {

/// A module of the package `lakeviews`, run by $MLV_PYTHON, that exchanges lines of text with this program. For one
/// thread at a time.
class PythonChild {
 public:
  /// `purpose`, such as "the Spark engine", is for messages.
  PythonChild(std::string_view module, std::string purpose);
  /// Ends its input, and gives it a moment to finish.
  ~PythonChild();
  PythonChild(const PythonChild&) = delete;
  PythonChild& operator=(const PythonChild&) = delete;

  void Send(const std::string& line);
  /// The next whole line, if there is one yet. Throws kExecution once the process has ended without one.
  std::optional<std::string> TryReceive();
  /// Waits for that line. Throws kCancelled too.
  std::string Receive();

 private:
  std::string purpose_;
  Process process_;
  std::string received_;
};

}  // namespace mlv::engine
