#include "engine/interpreter/rows.h"

#include <numeric>

namespace mlv::engine::interpreter {

Cells Rows::Get(plan::ColumnId column) const {
  const auto found = columns.find(column);
  Require(found != columns.end());
  return found->second;
}

Positions FirstPositions(size_t count) {
  Positions positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

void Arena::CountRows(size_t count) {
  constexpr size_t kBytesOfCell = 8;
  Require(count <= most_rows_);
  CountBytes(count * kBytesOfCell);
}

void Arena::CountBytes(size_t bytes) {
  // DuckDB can spill to disk, and an arena cannot.
  constexpr size_t kMostBytes = size_t{64} << 20U;
  bytes_ += bytes;
  Require(bytes_ <= kMostBytes);
}

duck::Vector& Arena::New(const DataType& type, size_t count) {
  CountRows(count);
  return columns_.emplace_back(type, count).values();
}

Cells Arena::Constant(const Value& value, const DataType& type, size_t count) {
  duck::Vector& one = New(type, 1);
  one.Set(0, value);
  return count == 1 ? &one : Gather(&one, Positions(count));
}

Cells Arena::Gather(Cells cells, std::span<const uint32_t> positions) {
  CountRows(positions.size());
  // Gathered strings are shared, but count in full, since what is computed from them will not be.
  if (!cells->has_fixed_width()) {
    size_t bytes = 0;
    for (const uint32_t row : positions) bytes += row == duck::kNoRow ? 0 : cells->CountOutOfLineBytes(row);
    CountBytes(bytes);
  }
  duck::Vector& gathered = columns_.emplace_back(*cells, positions.size()).values();
  gathered.Share(*cells, positions, 0);
  return &gathered;
}

Rows Arena::Gather(const Rows& rows, std::span<const uint32_t> positions) {
  CountRows(positions.size());
  Rows gathered{.count = positions.size()};
  for (const auto& [id, cells] : rows.columns) gathered.columns[id] = Gather(cells, positions);
  return gathered;
}

Cells Arena::Concatenate(const DataType& type, const std::vector<Piece>& pieces) {
  size_t count = 0;
  for (const Piece& piece : pieces) {
    Require(piece.cells->IsStoredAs(type));
    count += piece.count;
  }
  if (pieces.size() == 1) return pieces[0].cells;
  duck::Vector& joined = New(type, count);
  size_t offset = 0;
  for (const Piece& piece : pieces) {
    joined.Share(*piece.cells, FirstPositions(piece.count), offset);
    offset += piece.count;
  }
  return &joined;
}

}  // namespace mlv::engine::interpreter
