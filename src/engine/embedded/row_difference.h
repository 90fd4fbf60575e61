#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "delta/changes.h"
#include "duck/fwd.h"
#include "engine/fwd.h"

// Most writers rewrite whole files, and many loaders reload whole tables, so the files that a log adds and removes have
// mostly the same rows. This finds those that differ.
namespace mlv::engine {

/// The true change between two versions of a table, in the compared columns. As multisets, after = before + added -
/// removed, and no row is both added and removed.
struct RowDifference {
  /// The added and the removed rows, with only the compared columns. Null stands for no rows.
  std::shared_ptr<const HeldTable> added;
  std::shared_ptr<const HeldTable> removed;
  /// The positions of the compared columns in the table. Empty if all were compared.
  std::vector<size_t> columns;
  /// The positions of the columns in which the added and the removed rows are known to have no value in common.
  std::vector<size_t> disjoint_columns;
};

/// While files are compared, each removed row takes 24 bytes of memory, and each added one up to 16.
inline constexpr int64_t kMostComparedRows = 50'000'000;

/// Reads the columns of the change's added and removed files, and compares the rows by a hash of 128 bits with a random
/// seed. Returns nothing, and stops reading, once more than `most_rows` differ.
std::optional<RowDifference> FindRowDifference(const delta::TableChange& change, const std::set<size_t>& columns,
                                               int64_t most_rows, duck::Database& database);

}  // namespace mlv::engine
