#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "duck/column.h"
#include "plan/expression.h"

namespace mlv::engine::interpreter {

/// Ends the interpreter's attempt at a query, which DuckDB then runs.
struct Declined : std::exception {};

inline void Require(bool is_possible) {
  if (!is_possible) throw Declined();
}

/// All values of one column. They live as long as the arena.
using Cells = const duck::Vector*;
/// Numbers of rows. Where one is duck::kNoRow, it stands for a row of NULLs.
using Positions = std::vector<uint32_t>;

struct Rows {
  size_t count = 0;
  std::map<plan::ColumnId, Cells> columns;

  /// Declines if there is no such column, as for one of a query further out.
  Cells Get(plan::ColumnId column) const;
};

/// 0, 1, 2 and so on.
Positions FirstPositions(size_t count);

inline bool IsTrue(Cells booleans, size_t row) { return !booleans->IsNull(row) && booleans->data<bool>()[row]; }

/// Owns the columns of one query until it ends, so that they can share their texts. It declines once they are too
/// large.
class Arena {
 public:
  explicit Arena(size_t most_rows) : most_rows_(most_rows) {}

  size_t most_rows() const { return most_rows_; }

  /// The caller sets every value.
  duck::Vector& New(const DataType& type, size_t count);
  Cells Constant(const Value& value, const DataType& type, size_t count);
  Cells Gather(Cells cells, std::span<const uint32_t> positions);
  Rows Gather(const Rows& rows, std::span<const uint32_t> positions);

  struct Piece {
    Cells cells = nullptr;
    size_t count = 0;
  };
  /// One piece after another. Declines unless they are all stored as that type is.
  Cells Join(const DataType& type, const std::vector<Piece>& pieces);

  /// Keeps something that has cells of its own.
  void Keep(std::shared_ptr<const void> owner) { kept_.push_back(std::move(owner)); }

 private:
  void CountRows(size_t count);
  void CountBytes(size_t bytes);

  size_t most_rows_;
  size_t bytes_ = 0;
  std::deque<duck::Column> columns_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace mlv::engine::interpreter
