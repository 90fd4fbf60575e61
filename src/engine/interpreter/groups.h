#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "engine/interpreter/rows.h"

namespace mlv::engine::interpreter {

/// Spark's order of two values of one type that are neither NULL nor nested. NaN is last, and -0.0 equals 0.0.
inline int CompareCells(Cells left, size_t left_row, Cells right, size_t right_row) {
  const auto order = [](auto one, auto other) { return int{one > other} - int{one < other}; };
  if (left->is_text()) return left->GetText(left_row).compare(right->GetText(right_row));
  if (!left->is_floating()) return order(left->GetWide(left_row), right->GetWide(right_row));
  const double one = left->GetFloating(left_row);
  const double other = right->GetFloating(right_row);
  return std::isnan(one) || std::isnan(other) ? order(std::isnan(one), std::isnan(other)) : order(one, other);
}

/// Numbers the distinct keys of some rows from 0, in the order in which they come. NULL equals NULL.
class Groups {
 public:
  /// Groups `count` rows by the key columns. Declines if a key is nested.
  Groups(std::vector<Cells> keys, size_t count);

  size_t size() const { return first_rows_.size(); }
  /// The group of each row.
  const Positions& of_rows() const { return of_rows_; }
  /// The first row of each group.
  const Positions& first_rows() const { return first_rows_; }

  /// Returns the group that each of `count` other rows belongs to, or duck::kNoRow if its key is unknown.
  Positions Find(const std::vector<Cells>& keys, size_t count) const;

 private:
  /// The slot that has the group of this row, or else the empty one where it belongs.
  size_t FindSlot(const std::vector<Cells>& keys, size_t row, uint64_t hash) const;

  std::vector<Cells> keys_;
  Positions of_rows_;
  Positions first_rows_;
  std::vector<uint64_t> hashes_;  // The hash of each group's key.
  Positions slots_;
};

}  // namespace mlv::engine::interpreter
