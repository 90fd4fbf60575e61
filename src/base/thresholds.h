#pragma once

#include <cstdint>

namespace mlv {

/// The sizes at which a query or a refresh changes its method. No result depends on them, so they are not settings.
/// Tests shrink them, so that tables of a few rows take the paths that are meant for millions.
struct Thresholds {
  /// The most keys that are pushed into a scan as a list. More are pushed as a range with its widest gaps.
  int64_t listed_keys = 256;
  /// The most key values that are fetched from the engine. Beyond this, the engine computes only their range.
  int64_t read_keys = 50'000;
  /// A table with fewer rows than this is read whole, which is faster than finding the keys to skip parts of it.
  int64_t skippable_rows = 100'000;
  /// Keys are found only if the table has this many rows per key, since the rows with the keys must be held meanwhile.
  int64_t skippable_rows_per_key = 10;
  /// A join with at most this many matches per row is not worth moving later in the join order.
  int64_t harmless_matches = 20;
  /// Joins whose intermediate results cannot exceed this many rows, in any order, are neither measured nor reordered.
  int64_t unordered_join_rows = 2'000'000;

  /// In a view with one file and at most this many rows, the rows to delete are found by comparing all rows.
  int64_t small_view_rows = 5000;
  /// A column is taken for the view's key if it is distinct in a sample of this many rows to delete.
  int64_t convincing_sample_rows = 32;
  /// In a view of at most this many rows, the rows to delete are compared in all columns even when a key finds them.
  int64_t confirmed_view_rows = 1'000'000;

  /// An aggregate keeps its partial results if it reads at least this many rows.
  int64_t state_input_rows = 100'000;
  /// A rebuild stores partial results for at most this many groups. More are stored when an increment first needs them.
  int64_t state_groups = 100'000;
  /// If groups average fewer rows than this, recomputing them is as fast as keeping their partial results.
  int64_t state_rows_per_group = 20;

  /// The most rows kept beyond a LIMIT, so that a few rows can be deleted without rescanning its input.
  int64_t spare_top_rows = 100;

  /// The rewritten files of a materialized view are compared row by row if they have at least this many rows. For
  /// fewer, it is cheaper for the view's dependants to net them.
  int64_t compared_view_rows = 20'000;
  /// A view that has at least this many rows when it is created gets deletion vectors.
  int64_t large_view_rows = 1'000'000;

  /// A data file with fewer rows than this gets no index, since a scan is about as fast.
  int64_t indexed_file_rows = 100'000;
  /// A lookup uses an index only if the file has at least this many rows per wanted row.
  int64_t indexed_rows_per_match = 20;
  /// An index is built once this many scans have gone without it, which is about what building it costs.
  int64_t scans_before_index = 3;
  /// The size of the segments in which an index is sorted in memory.
  int64_t index_segment_bytes = int64_t{256} << 20U;

  /// An index survives rewrites of the table's files until one in this many rows differs from the indexed ones.
  int64_t indexed_rows_per_rewritten = 20;

  /// The rows that a refresh holds go into a table, which can spill to disk, once they take more bytes than this.
  int64_t buffered_bytes = int64_t{16} << 20U;

  /// A step of an increment is left to DuckDB if any part of it has more rows than this.
  int64_t interpreted_rows = 250'000;
  /// The interpreter reads files of at most this many rows whole, and caches them for later steps.
  int64_t cached_scan_rows = 30'000;
  /// A query whose rows are written is interpreted if it reads fewer rows than this.
  int64_t interpreted_write_rows = 30'000;
  /// Interpreter results of at most this many rows are written without DuckDB, and without dictionary encoding.
  int64_t small_file_rows = 4096;

  /// Side state in more files than this is merged.
  int64_t state_files = 16;
};

}  // namespace mlv
