#pragma once

#include <cstdint>

namespace mlv {

/// The sizes at which a query or a refresh changes its method. No result depends on them, so they are not settings.
/// Tests shrink them, so that tables of a few rows take the paths that are meant for millions.
struct Thresholds {
  /// Up to so many keys reach a scan as a list. More reach it as a range and its widest gaps.
  int64_t listed_keys = 256;
  /// Up to so many key values are read into the program. For more, the engine finds only their range.
  int64_t read_keys = 50'000;
  /// A table with fewer rows is read whole sooner than the keys for skipping part of it can be found.
  int64_t skippable_rows = 100'000;
  /// Finding keys means holding the rows that have them, which pays only if the table has so many rows for each.
  int64_t skippable_rows_per_key = 10;
  /// A join that gives each row up to so many matches is not worth putting off.
  int64_t harmless_matches = 20;
  /// Joins that cannot give more rows than this on the way, whatever their order, are not measured or reordered.
  int64_t unordered_join_rows = 2'000'000;

  /// In a view of one file and up to so many rows, the rows that must go are found by comparing all rows.
  int64_t small_view_rows = 5000;
  /// A column that tells so many of the rows that must go apart is taken for the view's key.
  int64_t convincing_sample_rows = 32;
  /// In a view of up to so many rows, the rows that must go are compared in all columns even where a key finds them.
  int64_t confirmed_view_rows = 1'000'000;

  /// An aggregate keeps its partial results if it reads at least so many rows.
  int64_t state_input_rows = 100'000;
  /// A rebuild keeps partial results for up to so many groups. More are stored when an increment first needs them.
  int64_t state_groups = 100'000;
  /// Groups with fewer rows than this, on average, are as quickly computed again.
  int64_t state_rows_per_group = 20;

  /// Up to so many more rows than a LIMIT takes are kept, so that a few may go without a pass over its input.
  int64_t spare_top_rows = 100;

  /// The rewritten files of a materialized view are compared row by row if they have so many rows. For fewer, netting
  /// them costs its dependants less.
  int64_t compared_view_rows = 20'000;
  /// A view that has so many rows when it is created gets deletion vectors.
  int64_t large_view_rows = 1'000'000;

  /// A data file with fewer rows is scanned about as quickly as its index is read.
  int64_t indexed_file_rows = 100'000;
  /// An index serves a lookup only if the file has so many rows for each that is wanted.
  int64_t indexed_rows_per_match = 20;
  /// Building an index costs about as much as so many scans, so it is built once that many have been paid for.
  int64_t scans_before_index = 3;
  /// An index is sorted in memory, in segments of so many bytes.
  int64_t index_segment_bytes = int64_t{256} << 20U;

  /// An index follows a table through rewrites of its files until one row in so many differs from those that it has.
  int64_t indexed_rows_per_rewritten = 20;

  /// The rows that a refresh holds go into a table, which can spill to disk, once they take more bytes than this.
  int64_t buffered_bytes = int64_t{16} << 20U;

  /// A step of an increment is left to DuckDB if any part of it has more rows than this.
  int64_t interpreted_rows = 250'000;
  /// The interpreter reads files of up to so many rows whole, and keeps them for later steps.
  int64_t cached_scan_rows = 30'000;
  /// A query whose rows are written is interpreted if it reads fewer rows than this.
  int64_t interpreted_write_rows = 30'000;
  /// Up to so many of the interpreter's rows are written without DuckDB, and without dictionaries.
  int64_t small_file_rows = 4096;

  /// Side state in more files than this is merged.
  int64_t state_files = 16;
};

}  // namespace mlv
