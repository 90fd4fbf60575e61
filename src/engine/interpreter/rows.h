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
/// Positions of rows. An entry of duck::kNoRow stands for a row of NULLs.
using Positions = std::vector<uint32_t>;

/// The rows of a plan's node, by column. Only the columns that the query uses are there.
struct Rows {
  size_t count = 0;
  std::map<plan::ColumnId, Cells> columns;

  /// Returns a column's values. Declines if the rows lack it, as they do a column of an enclosing query.
  Cells Get(plan::ColumnId column) const;
};

/// Returns the positions from 0 to `count` - 1.
Positions FirstPositions(size_t count);

inline bool IsTrue(Cells booleans, size_t row) { return !booleans->IsNull(row) && booleans->data<bool>()[row]; }

/// Owns the columns of one query until it ends, so that columns can share their strings. Declines once they grow too
/// large.
class Arena {
 public:
  explicit Arena(size_t most_rows) : most_rows_(most_rows) {}

  size_t most_rows() const { return most_rows_; }

  /// Allocates an uninitialised column. The caller must set every value.
  duck::Vector& New(const DataType& type, size_t count);
  Cells Constant(const Value& value, const DataType& type, size_t count);
  Cells Gather(Cells cells, std::span<const uint32_t> positions);
  Rows Gather(const Rows& rows, std::span<const uint32_t> positions);

  struct Piece {
    Cells cells = nullptr;
    size_t count = 0;
  };
  /// Concatenates the pieces into one column. Declines unless each has the physical layout of `type`.
  Cells Concatenate(const DataType& type, const std::vector<Piece>& pieces);

  /// Keeps alive an object that owns cells, for as long as the arena lives.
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
