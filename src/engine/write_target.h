#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "storage/place.h"

namespace mlv::engine {

/// The table that new data files are for.
struct WriteTarget {
  /// The table's folder, which need not exist yet.
  storage::Place location;
  /// The schema and the partition columns. Take them from the delta::Transaction that will commit the files.
  delta::Metadata metadata;
  /// The columns by which the rows of each partition are sorted. Empty if any order will do.
  std::vector<std::string> sort_columns;
  /// How many rows a row group should have, memory permitting. Without it, the engine writes what is quickest.
  std::optional<int64_t> row_group_rows;
  /// Whether the files are to have dictionaries wherever values repeat, and even row groups. Without `sort_columns`,
  /// the engine may then choose an order, which it notes in the files' tags (see engine/file_origin.h).
  bool is_for_direct_lake = false;

  const Schema& schema() const { return metadata.schema; }
};

}  // namespace mlv::engine
