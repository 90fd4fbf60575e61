#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "duck/row_feed.h"
#include "engine/embedded/row_bytes.h"

namespace mlv::engine {

/// The rows that lookups in indexes have found, for a query to read. They have some of a table's columns, and then the
/// two of a row's address.
class FoundRows final : public duck::RowFeed {
 public:
  explicit FoundRows(Schema columns);

  /// Starts the rows of the file at this position. `cells` gives, for each cell of its index, the form and the column
  /// that it fills, if any.
  struct Cell {
    ByteForm form = ByteForm::kInteger;
    std::optional<size_t> column;
  };
  void StartFile(size_t position, std::vector<Cell> cells);
  void Add(int64_t row_number, std::string_view cells);
  void DropFile() { files_.pop_back(); }

  const Schema& schema() const override { return schema_; }
  size_t piece_count() const override { return files_.size(); }
  size_t most_threads() const override { return 1; }
  std::unique_ptr<duck::PieceReader> Open(size_t piece) const override;

 private:
  class Reader;
  struct File {
    size_t position = 0;
    std::vector<Cell> cells;
    ByteBuffer rows;
  };

  Schema schema_;
  std::vector<File> files_;
};

}  // namespace mlv::engine
