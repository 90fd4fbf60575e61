#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "duck/column.h"

// The simplest form of Parquet: one row group of flat columns, each a single page of values in the plain encoding.
namespace mlv::engine {

bool HasPlainEncoding(const DataType& type);

/// The bytes of a file with these rows of the batch. The batch starts with the `stored` columns.
std::string EncodePlainParquet(const Schema& stored, const duck::Batch& batch, std::span<const uint32_t> rows);

/// Reads a file that EncodePlainParquet has made, and no other. It throws a std::exception where the bytes do not fit.
class PlainParquetReader {
 public:
  /// `bytes` are the whole file, and must outlive the reader.
  explicit PlainParquetReader(std::string_view bytes);

  size_t row_count() const { return row_count_; }
  duck::Column Read(size_t column, const DataType& type) const;

 private:
  size_t row_count_ = 0;
  /// For each column, the file's bytes from its page header on.
  std::vector<std::string_view> pages_;
};

}  // namespace mlv::engine
