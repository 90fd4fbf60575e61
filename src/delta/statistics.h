#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"
#include "delta/actions.h"

namespace mlv::delta {

/// What is known of one column in one file. `lowest` and `highest` are bounds, and NULL when unknown.
struct ColumnStatistics {
  Value lowest;
  Value highest;
  std::optional<int64_t> null_count;
};

struct FileStatistics {
  /// The number of stored rows, including those that a deletion vector hides.
  std::optional<int64_t> row_count;
  /// The statistics of each column that was asked for or written.
  std::vector<ColumnStatistics> columns;
};

/// Formats the `stats` of an add action. A bound is left out if it has no form that every reader accepts.
std::string FormatStatistics(const FileStatistics& statistics, const Schema& columns);

/// Reads what the log says of some physical columns. It widens or leaves out any bound that a known writer gets
/// wrong, and takes malformed statistics for none.
FileStatistics ReadStatistics(const AddFile& file, const Schema& columns);

/// Returns the `stats` for a file that gets a deletion vector. They mark the bounds as not tight, since those may now
/// belong to deleted rows, and they always give the number of stored rows.
std::string LoosenStatistics(const std::string& stats, int64_t stored_rows);

/// Returns a file's rows less its deleted ones, or nothing if it has no statistics.
std::optional<int64_t> CountLiveRows(const AddFile& file);
/// Estimates the live rows of some files, from their statistics or else from their sizes.
int64_t EstimateRows(std::span<const AddFile> files);

}  // namespace mlv::delta
