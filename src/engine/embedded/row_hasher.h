#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/data_type.h"
#include "duck/vector.h"
#include "engine/index/row_hashes.h"

namespace mlv::engine {

/// Hashes rows into 128 bits. It lays each row out in cells of a fixed width, a column at a time, which is several
/// times quicker than going row by row.
class RowHasher {
 public:
  struct Column {
    /// The column's position in a batch.
    size_t position = 0;
    /// The column's type, for which HasByteForm must hold.
    DataType type;
  };

  RowHasher(std::vector<Column> columns, uint64_t seed);

  /// Returns the hash of each row of the batch. The result is valid until the next call.
  std::span<const RowHash> Hash(const duck::Batch& batch);

 private:
  void FillCells(const duck::Vector& values, const DataType& type, size_t count, char* first) const;

  std::vector<Column> columns_;
  uint64_t seed_;
  size_t row_bytes_ = 0;
  std::vector<char> rows_;
  std::vector<RowHash> hashes_;
};

}  // namespace mlv::engine
