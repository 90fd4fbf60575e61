#pragma once

#include <filesystem>

#include "runner/report.h"

namespace mlv::runner {

struct RunOptions {
  /// First write into the file the results that it does not expect.
  bool fill = false;
  /// Give every query to the interpreter first, so that Spark's recorded results judge that too.
  bool interprets_all = false;
  /// Have DuckDB write even a few rows, as it writes many.
  bool writes_by_duckdb = false;
};

/// Runs a test file in a new lake.
Report RunFile(const std::filesystem::path& file, RunOptions options);

/// Makes a crash name the block that caused it.
void ReportCrashes();

}  // namespace mlv::runner
