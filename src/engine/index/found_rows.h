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

  /// Starts the rows of the file at `position` in the source's files. DropFile discards them again.
  void StartFile(size_t position) { files_.push_back({.position = position}); }
  void Add(int64_t row_number, std::string_view cells);
  void DropFile() { files_.pop_back(); }

  size_t row_count() const;

  const Schema& schema() const override { return schema_; }
  size_t piece_count() const override { return files_.size(); }
  size_t most_threads() const override { return 1; }
  std::unique_ptr<duck::PieceReader> Open(size_t piece) const override;

 private:
  class Reader;
  struct File {
    size_t position = 0;
    ByteBuffer rows;
    size_t row_count = 0;
  };

  Schema schema_;
  std::vector<ByteForm> forms_;
  std::vector<File> files_;
};

}  // namespace mlv::engine
