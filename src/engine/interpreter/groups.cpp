#include "engine/interpreter/groups.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace mlv::engine::interpreter {
namespace {

uint64_t HashCell(Cells cells, size_t row) {
  if (cells->IsNull(row)) return 1;
  if (cells->is_text()) return std::hash<std::string_view>()(cells->GetText(row));
  if (!cells->is_floating()) return static_cast<uint64_t>(cells->GetWide(row));
  const double number = cells->GetFloating(row);
  return std::isnan(number) ? 2 : std::bit_cast<uint64_t>(number + 0.0);
}

std::vector<uint64_t> HashRows(const std::vector<Cells>& keys, size_t count) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  std::vector<uint64_t> hashes(count);
  for (const Cells key : keys) {
    Require(key->children().empty());
    for (size_t row = 0; row < count; ++row) {
      const UInt128 product = UInt128{hashes[row] ^ HashCell(key, row)} * kGoldenRatio;
      hashes[row] = static_cast<uint64_t>(product >> 64U) ^ static_cast<uint64_t>(product);
    }
  }
  return hashes;
}

bool HaveSameKey(const std::vector<Cells>& left, size_t left_row, const std::vector<Cells>& right, size_t right_row) {
  return std::ranges::equal(left, right, [&](Cells one, Cells other) {
    if (one->IsNull(left_row) || other->IsNull(right_row)) return one->IsNull(left_row) == other->IsNull(right_row);
    return CompareCells(one, left_row, other, right_row) == 0;
  });
}

}  // namespace

Groups::Groups(std::vector<Cells> keys, size_t count)
    : keys_(std::move(keys)), of_rows_(count), slots_(std::bit_ceil((2 * count) + 2), duck::kNoRow) {
  const std::vector<uint64_t> hashes = HashRows(keys_, count);
  for (uint32_t row = 0; row < count; ++row) {
    uint32_t& group = slots_[FindSlot(keys_, row, hashes[row])];
    if (group == duck::kNoRow) {
      group = static_cast<uint32_t>(size());
      first_rows_.push_back(row);
      hashes_.push_back(hashes[row]);
    }
    of_rows_[row] = group;
  }
}

size_t Groups::FindSlot(const std::vector<Cells>& keys, size_t row, uint64_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t slot = hash & mask;; slot = (slot + 1) & mask) {
    const uint32_t group = slots_[slot];
    if (group == duck::kNoRow || (hashes_[group] == hash && HaveSameKey(keys_, first_rows_[group], keys, row)))
      return slot;
  }
}

Positions Groups::Find(const std::vector<Cells>& keys, size_t count) const {
  const std::vector<uint64_t> hashes = HashRows(keys, count);
  Positions groups(count);
  for (size_t row = 0; row < count; ++row) groups[row] = slots_[FindSlot(keys, row, hashes[row])];
  return groups;
}

}  // namespace mlv::engine::interpreter
