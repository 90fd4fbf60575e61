#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "duck/row_feed.h"
#include "formats/inspection.h"
#include "formats/values/date_reader.h"

// CSV and JSON are read twice by the same code: first to find their columns and faults, then to feed the engine.
namespace mlv::formats {

/// The size of a piece, which is enough to be worth a thread.
inline constexpr size_t kPieceBytes = size_t{4} << 20U;

/// The rows that start within a range of a file's bytes.
struct Piece {
  size_t file = 0;
  size_t start = 0;
  size_t end = 0;
  /// Whether a piece of JSON starts within an array of records.
  bool is_in_array = false;
};

class RowCursor {
 public:
  virtual ~RowCursor() = default;
  /// Writes the next row at the batch's size, or only checks it if `batch` is null. Returns false at the piece's end.
  virtual bool Next(duck::Batch* batch) = 0;
};

class TextFeed;

/// Opens a format's cursor over one piece. The feed and the bytes outlive the cursor.
using CursorFactory = std::function<std::unique_ptr<RowCursor>(const TextFeed&, const FileBytes&, const Piece&)>;

/// Feeds the rows of surveyed CSV or JSON files to DuckDB, piece by piece.
class TextFeed final : public duck::RowFeed {
 public:
  TextFeed(const Inspection& inspection, Schema schema, std::vector<DataFile> files, std::vector<Piece> pieces,
           CursorFactory open_cursor);

  const Schema& schema() const override { return schema_; }
  size_t piece_count() const override { return pieces_.size(); }
  /// A small input gets one thread, so that its rows keep their order.
  size_t most_threads() const override { return 1 + (static_cast<size_t>(progress_.total) / kPieceBytes); }
  std::unique_ptr<duck::PieceReader> Open(size_t piece) const override;

  /// Throws for the first value that does not fit its column, in the files for which `needs_check` is set.
  void Check(Inspection& inspection, const std::vector<bool>& needs_check) const;

  const DateReader& dates() const { return dates_; }
  const ReadOptions& options() const { return options_; }
  OptionStyle option_style() const { return option_style_; }

 private:
  void Report(const Piece& piece) const;

  class Reader;
  Schema schema_;
  std::vector<DataFile> files_;
  std::vector<Piece> pieces_;
  CursorFactory open_cursor_;
  bool has_path_column_;
  ReadOptions options_;
  OptionStyle option_style_;
  DateReader dates_;
  ProgressCallback on_progress_;
  mutable std::mutex progress_mutex_;
  mutable Progress progress_{.stage = kWritingStage};
};

/// Finishes an inspection by making the plan that scans the feed.
Input MakeFedInput(Inspection& inspection, const std::shared_ptr<const TextFeed>& feed, std::string conventions);

}  // namespace mlv::formats
