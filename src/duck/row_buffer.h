#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/data_type.h"
#include "duck/vector.h"

namespace mlv::duck {

/// Rows in DuckDB's own vectors. For a few thousand rows that is many times cheaper than a table, which has to be
/// created, filled and dropped. Once it is filled, several threads may read it.
class RowBuffer {
 public:
  /// The columns take their exact types from the first rows that are added, and until then from `schema`.
  explicit RowBuffer(Schema schema);
  ~RowBuffer();
  RowBuffer(const RowBuffer&) = delete;
  RowBuffer& operator=(const RowBuffer&) = delete;

  /// Copies the given rows of the batch. Any columns beyond those of the schema are left out.
  void Append(const Batch& batch, std::span<const uint32_t> rows);
  void Append(const Batch& batch);

  const Schema& schema() const { return schema_; }
  int64_t row_count() const { return row_count_; }
  /// Returns roughly the memory that the rows take.
  size_t bytes() const { return bytes_; }
  std::vector<Batch> Batches() const;

 private:
  friend class BufferFunction;
  struct Chunks;

  Schema schema_;
  std::unique_ptr<Chunks> chunks_;
  int64_t row_count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace mlv::duck
