#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"

// DuckDB's COPY partitions on these keys and not on a table's own values. It would confuse NULL with the text that
// stands for it, and it makes each key the name of a folder, which a long value does not fit.
namespace mlv::engine {

struct PartitionKey {
  /// A name that no column of a table can have.
  std::string name;
  std::string sql;
};

/// Returns the keys for a partition column. `position` is its index among the partition columns.
std::vector<PartitionKey> PartitionKeys(const Field& column, size_t position);

/// Returns the bytes of a key that is 'x' followed by hex digits.
std::string DecodeHexKey(const std::string& key);

/// Decodes the column's value from the values of all keys, by name. Empty text is NULL, as in Delta's log.
Value ParsePartitionKeys(const std::map<std::string, std::string>& keys, const Field& column, size_t position);

}  // namespace mlv::engine
