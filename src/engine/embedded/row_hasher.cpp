#include "engine/embedded/row_hasher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "engine/embedded/row_bytes.h"

// A cell is a byte that is 0 for NULL, and then the value. A long text is there as its hash.
namespace mlv::engine {
namespace {

constexpr size_t kWideValueBytes = 16;
constexpr int kDigitsInEightBytes = 18;

size_t BytesOfCell(const DataType& type) {
  const bool is_wide = ByteFormOf(type) == ByteForm::kText || type.precision() > kDigitsInEightBytes;
  return 1 + (is_wide ? kWideValueBytes : sizeof(int64_t));
}

/// `value_at` gives a value of the cell's width.
template <typename ValueAt>
void StoreCells(const duck::Vector& values, size_t count, char* cell, size_t stride, const ValueAt& value_at) {
  for (size_t row = 0; row < count; ++row, cell += stride) {
    const bool is_null = values.IsNull(row);
    const auto value = is_null ? decltype(value_at(row)){} : value_at(row);
    cell[0] = is_null ? 0 : 1;
    std::memcpy(cell + 1, &value, sizeof value);
  }
}

}  // namespace

RowHasher::RowHasher(std::vector<Column> columns, uint64_t seed) : columns_(std::move(columns)), seed_(seed) {
  for (const Column& column : columns_) row_bytes_ += BytesOfCell(column.type);
}

void RowHasher::FillCells(const duck::Vector& values, const DataType& type, size_t count, char* first) const {
  const auto store = [&](const auto& value_at) { StoreCells(values, count, first, row_bytes_, value_at); };
  if (ByteFormOf(type) == ByteForm::kText) {
    store([&](size_t row) {
      // DuckDB keeps a short text in its slot, after its length and padded with zeros.
      constexpr size_t kLongestInSlot = 12;
      const std::string_view text = values.GetText(row);
      if (text.size() > kLongestInSlot) return XXH3_128bits_withSeed(text.data(), text.size(), seed_);
      XXH128_hash_t slot{};
      std::memcpy(&slot, values.data<char>() + (row * kWideValueBytes), kWideValueBytes);
      return slot;
    });
  } else if (type.IsFloating()) {
    store([&](size_t row) { return values.GetFloating(row); });
  } else if (type.precision() > kDigitsInEightBytes) {
    store([&](size_t row) { return values.GetWide(row); });
  } else {
    store([&](size_t row) { return static_cast<int64_t>(values.GetWide(row)); });
  }
}

std::span<const RowHash> RowHasher::Hash(const duck::Batch& batch) {
  rows_.resize(batch.size * row_bytes_);
  hashes_.resize(batch.size);
  size_t offset = 0;
  for (const Column& column : columns_) {
    FillCells(batch.columns[column.position], column.type, batch.size, rows_.data() + offset);
    offset += BytesOfCell(column.type);
  }
  for (size_t row = 0; row < batch.size; ++row) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(rows_.data() + (row * row_bytes_), row_bytes_, seed_);
    hashes_[row] = {.low = hash.low64, .high = hash.high64};
  }
  return hashes_;
}

}  // namespace mlv::engine
