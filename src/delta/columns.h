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

/// The schema with the names, at every depth, that data files, statistics and partition values use.
Schema PhysicalSchema(const Metadata& metadata);

/// The name and the Parquet field id of a field in a table that maps columns.
std::string PhysicalName(const Field& field);
std::optional<int64_t> FindFieldId(const Field& field);

/// The positions in the schema of the partition columns, in their order.
std::vector<size_t> PartitionIndexes(const Metadata& metadata);

/// Older versions of Spark wrote the TIMESTAMP values of partitions in their session's zone, and recorded it nowhere.
inline constexpr const char* kPartitionTimeZoneProperty = "mlv.partitionTimeZone";
/// The zone that this property names, or else UTC. Throws kInvalidTimeZone.
TimeZone PartitionTimeZone(const Metadata& metadata);

/// The value that all rows of a file have in a partition column, given as a field of PhysicalSchema. `zone` is the
/// table's PartitionTimeZone.
Value ReadPartitionValue(const AddFile& file, const Field& column, TimeZone zone);

/// A partition value as the log spells it. Empty text is NULL there.
std::optional<std::string> FormatPartitionValue(const Value& value, const Field& column);

/// "2024-05-17T08:30:00.250", with `digits` (3 or 6) of fraction and `separator` in place of the T.
std::string FormatLogTimestamp(int64_t micros, char separator, int digits);

}  // namespace mlv::delta
