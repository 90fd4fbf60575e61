#pragma once

#include <optional>
#include <string>

namespace mlv::cli {

/// With neither text nor a file, reads standard input.
struct SqlCommand {
  std::optional<std::string> text;
  std::optional<std::string> file;
  /// Where the last result goes, in place of standard output.
  std::optional<std::string> parquet_file;
  /// Whether it is a success to pass over some of a notebook's code.
  bool may_skip_code = false;
};

/// The statements that `mlv sql` was given, as UTF-8. Those from a file or standard input have LF for line ends, so
/// that a checkout on Windows defines the same views.
std::string ReadScript(const SqlCommand& command);

}  // namespace mlv::cli
