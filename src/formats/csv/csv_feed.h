#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/csv/layout.h"
#include "formats/text_feed.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {

/// Where a file has one of the input's columns.
struct CsvField {
  static constexpr size_t kAbsent = SIZE_MAX;

  size_t index = kAbsent;
  Spelling spelling;
};

struct CsvFile {
  Layout layout;
  /// The field of each column of the input, in the input's order.
  std::vector<CsvField> fields;
};

class CsvFeed final : public TextFeed {
 public:
  using TextFeed::TextFeed;

  /// `files` has an entry for each surveyed file. The other two are the positions of the columns that ReadOptions
  /// names.
  void SetFiles(std::vector<CsvFile> files, std::optional<size_t> corrupt_column,
                std::optional<size_t> rescued_column) {
    rescued_column_ = rescued_column;
    csv_files_ = std::move(files);
    corrupt_column_ = corrupt_column;
  }

 private:
  class Cursor;
  std::unique_ptr<RowCursor> OpenCursor(const FileBytes& bytes, const Piece& piece) const override;

  std::vector<CsvFile> csv_files_;
  std::optional<size_t> corrupt_column_;
  std::optional<size_t> rescued_column_;
};

}  // namespace mlv::formats
