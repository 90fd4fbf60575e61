#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "delta/actions.h"
#include "duck/fwd.h"
#include "storage/place.h"
#include "storage/remote/gateway.h"

// The paths in a log are URIs: they are encoded once more than the names on disk.
namespace mlv::delta {

/// Percent-encodes a path that is relative to the table, as the log requires.
std::string EncodePath(std::string_view relative);

/// Returns the file that a path in the log refers to.
storage::Place ResolvePath(const storage::Place& table, std::string_view uri);

/// Returns the path or the gateway URL from which DuckDB can read a data file.
std::string PathForQuery(const storage::Place& table, const AddFile& file, duck::Database& database);
std::string PathThroughGateway(const storage::Place& file, int64_t size, duck::Database& database,
                               storage::ChangedBytes changes = {});

/// Returns a key that is equal for two actions exactly when they mean the same file with the same deletion vector,
/// however they spell its path.
std::string FileKey(const storage::Place& table, std::string_view uri, const std::optional<DeletionVector>& vector);

/// Returns "column=value", escaped as Hive does. A long value is truncated, since readers take values from the log.
std::string PartitionFolder(std::string_view column, const std::optional<std::string>& value);

/// Our data files are named part-<5 digits>-<UUID>.snappy.parquet. Those of Spark and delta-rs have longer names.
bool IsNamedLikeOurData(std::string_view name);

}  // namespace mlv::delta
