#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/process.h"

namespace mlv::engine {

/// A child process that runs a module of the Python package `lakeviews` under $MLV_PYTHON, and exchanges lines of text
/// with this program. It is not thread-safe.
class PythonChild {
 public:
  /// `purpose`, such as "the Spark engine", is for messages.
  PythonChild(std::string_view module, std::string purpose);
  /// Closes the child's input, and gives it a moment to finish.
  ~PythonChild();
  PythonChild(const PythonChild&) = delete;
  PythonChild& operator=(const PythonChild&) = delete;

  void Send(const std::string& line);
  /// Returns the next whole line if one has arrived. Throws kExecution if the process has ended without one.
  std::optional<std::string> TryReceive();
  /// Waits for the next line. Throws as TryReceive does, or kCancelled.
  std::string Receive();

 private:
  std::string purpose_;
  Process process_;
  std::string received_;
};

}  // namespace mlv::engine
