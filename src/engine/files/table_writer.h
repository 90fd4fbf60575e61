#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "duck/fwd.h"
#include "engine/write_target.h"

namespace mlv::engine {

enum class Dictionaries : uint8_t { kUse, kAvoid };

struct WriteOptions {
  Dictionaries dictionaries = Dictionaries::kUse;
  /// A guess at the number of rows, which affects only speed and the number of files.
  int64_t expected_rows = 0;
  /// A guess at the most distinct values in a column. One that is too low only makes the files larger.
  std::optional<int64_t> distinct_values;
};

/// Runs `select_sql` exactly once and writes its rows as durable Parquet files in the target's folder. The query has
/// the target's columns, in order, under their names and with the types of duck::TypeName.
///
/// No rows give no file. A NULL in a NOT NULL column is a kDeltaConstraint error. An error leaves no file behind.
std::vector<delta::AddFile> WriteDataFiles(duck::Connection& connection, const std::string& select_sql,
                                           const WriteTarget& target, WriteOptions options = {});

/// Deletes written files that will not be committed, and the folders that this leaves empty, the table's included.
/// A file that cannot be deleted stays, harmlessly.
void DeleteDataFiles(const storage::Place& table, std::span<const delta::AddFile> files) noexcept;

}  // namespace mlv::engine
