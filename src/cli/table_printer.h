#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/printer.h"

namespace mlv::cli {

struct TableLayout {
  std::string null_text;
  /// The most rows to print. Further rows are only counted.
  std::optional<int64_t> most_rows;
  /// A result with many columns that is wider than this is printed with a line for each value.
  std::optional<size_t> screen_width;
};

/// Prints results for people to read.
std::unique_ptr<Printer> MakeTablePrinter(TableLayout layout);

}  // namespace mlv::cli
