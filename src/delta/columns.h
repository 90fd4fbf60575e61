#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"
#include "delta/actions.h"

// How a table's columns appear in its data files and its log.
namespace mlv::delta {

enum class ColumnMapping : uint8_t { kNone, kName, kId };

// The annotations of a field in a table that maps columns.
inline constexpr const char* kColumnIdKey = "delta.columnMapping.id";
inline constexpr const char* kPhysicalNameKey = "delta.columnMapping.physicalName";

ColumnMapping ColumnMappingOf(const Metadata& metadata);

/// Returns the schema with physical names at every depth, as data files, statistics and partition values use them.
Schema PhysicalSchema(const Metadata& metadata);

/// Return the physical name and the Parquet field id of a field in a table with column mapping.
std::string PhysicalName(const Field& field);
std::optional<int64_t> FindFieldId(const Field& field);

/// Returns the position in the schema of each partition column, in the order of partitioning.
std::vector<size_t> PartitionIndexes(const Metadata& metadata);

/// Older versions of Spark wrote the TIMESTAMP values of partitions in their session's zone, and recorded it nowhere.
inline constexpr const char* kPartitionTimeZoneProperty = "mlv.partitionTimeZone";
/// Returns the zone that kPartitionTimeZoneProperty names, or else UTC. Throws kInvalidTimeZone.
TimeZone PartitionTimeZone(const Metadata& metadata);

/// Returns a file's value for a partition column. `column` is a field of PhysicalSchema, and `zone` is the table's
/// PartitionTimeZone.
Value ReadPartitionValue(const AddFile& file, const Field& column, TimeZone zone);

/// Formats a partition value for the log. NULL and the empty string both give nothing, since Delta conflates them.
std::optional<std::string> FormatPartitionValue(const Value& value, const Field& column);

/// Formats a timestamp like "2024-05-17T08:30:00.250", with `digits` (3 or 6) of fraction and `separator` for the T.
std::string FormatLogTimestamp(int64_t micros, char separator, int digits);

}  // namespace mlv::delta
