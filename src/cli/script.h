#pragma once

#include <optional>
#include <string>

namespace mlv::cli {

/// The options of `mlv sql`. With neither text nor a file, it reads standard input.
struct SqlCommand {
  std::optional<std::string> text;
  std::optional<std::string> file;
  /// Where the last result goes, in place of standard output.
  std::optional<std::string> parquet_file;
  /// Whether the command succeeds even if some of a notebook's code is skipped.
  bool may_skip_code = false;
};

/// Reads the statements that `mlv sql` was given, as UTF-8. Line ends from a file or standard input become LF, so that
/// a checkout on Windows defines the same views.
std::string ReadScript(const SqlCommand& command);

}  // namespace mlv::cli
