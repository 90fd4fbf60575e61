#include "delta/columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

std::string MappingAnnotation(const Field& field, const std::string& key) {
  auto annotations = FieldAnnotations(field);
  const auto found = annotations.find(key);
  if (found == annotations.end()) {
    throw Error(ErrorCode::kDeltaInvalidLog,
                fmt::format("the table maps columns, but {} has no {}", Quote(field.name), key));
  }
  return std::move(found->second);
}

DataType WithPhysicalNames(const DataType& type) {
  if (!type.IsNested()) return type;
  Schema fields = type.fields();
  for (Field& field : fields) {
    if (type.Is(TypeId::kStruct)) field.name = PhysicalName(field);
    field.type = WithPhysicalNames(field.type);
  }
  return type.WithFields(std::move(fields));
}

bool HasSixDigitsOfFraction(std::string_view timestamp) {
  const size_t point = timestamp.rfind('.');
  return point != std::string_view::npos && timestamp.size() - point == std::string_view(".000000").size();
}

}  // namespace

ColumnMapping ColumnMappingOf(const Metadata& metadata) {
  const auto found = metadata.properties.find("delta.columnMapping.mode");
  if (found == metadata.properties.end() || EqualsIgnoreCase(found->second, "none")) return ColumnMapping::kNone;
  if (EqualsIgnoreCase(found->second, "name")) return ColumnMapping::kName;
  if (EqualsIgnoreCase(found->second, "id")) return ColumnMapping::kId;
  throw Error(ErrorCode::kDeltaUnsupportedFeature,
              fmt::format("the column mapping mode {} is not supported", Quote(found->second)));
}

Schema PhysicalSchema(const Metadata& metadata) {
  if (ColumnMappingOf(metadata) == ColumnMapping::kNone) return metadata.schema;
  return WithPhysicalNames(DataType::Struct(metadata.schema)).fields();
}

std::string PhysicalName(const Field& field) { return MappingAnnotation(field, kPhysicalNameKey); }

std::optional<int64_t> FindFieldId(const Field& field) { return ParseInteger(FieldAnnotations(field)[kColumnIdKey]); }

std::vector<size_t> PartitionIndexes(const Metadata& metadata) {
  std::vector<size_t> indexes;
  for (const std::string& name : metadata.partition_columns) {
    const auto index = FindField(metadata.schema, name);
    if (!index) {
      throw Error({.code = ErrorCode::kUnresolvedColumn,
                   .message = fmt::format("the partition column {} is not a column of the table", Quote(name)),
                   .hint = SuggestNames(name, FieldNames(metadata.schema))});
    }
    indexes.push_back(*index);
  }
  return indexes;
}

TimeZone PartitionTimeZone(const Metadata& metadata) {
  const auto found = metadata.properties.find(kPartitionTimeZoneProperty);
  return found == metadata.properties.end() ? TimeZone() : TimeZone::Get(found->second);
}

Value ReadPartitionValue(const AddFile& file, const Field& column, TimeZone zone) {
  const auto found = std::ranges::find_if(
      file.partition_values, [&](const auto& entry) { return EqualsIgnoreCase(entry.first, column.name); });
  if (found == file.partition_values.end()) return {};
  const std::string text = found->second.value_or("");
  if (text.empty()) return {};
  if (column.type.Is(TypeId::kString) || column.type.Is(TypeId::kBinary)) return Value(text);
  // Spark leaves out the zeros at the end of a fraction. delta-rs writes all six digits, and always means UTC.
  const bool is_local = column.type.Is(TypeId::kTimestamp) && !HasSixDigitsOfFraction(text);
  if (const auto instant = is_local ? ParseTimestamp(text, zone) : std::nullopt) return Value(*instant);
  if (auto value = ParseValue(text, column.type)) return *std::move(value);
  throw Error(ErrorCode::kDeltaInvalidLog,
              fmt::format("the log gives {} the partition value {} for {}, which is no {}", file.path,
                          QuoteString(text), Quote(column.name), column.type.ToSql()));
}

std::optional<std::string> FormatPartitionValue(const Value& value, const Field& column) {
  if (value.is_null()) return std::nullopt;
  const DataType& type = column.type;
  if (type.Is(TypeId::kDecimal)) return FormatDecimal(value.unscaled(), type.scale());
  if (type.Is(TypeId::kTimestamp)) return FormatLogTimestamp(value.integer(), 'T', 6) + 'Z';
  if (type.Is(TypeId::kTimestampNtz)) return FormatLogTimestamp(value.integer(), ' ', 6);
  if (!type.Is(TypeId::kString) && !type.Is(TypeId::kBinary)) return FormatValue(value, type);
  if (value.text().empty()) return std::nullopt;
  if (ToValidUtf8(value.text()) != value.text()) {
    throw Error({.code = ErrorCode::kInvalidParameter,
                 .message = fmt::format("the partition column {} holds bytes that are not UTF-8", Quote(column.name)),
                 .hint = "Delta stores partition values as text. Partition by hex() of the column."});
  }
  return value.text();
}

std::string FormatLogTimestamp(int64_t micros, char separator, int digits) {
  const TimeOfDay time = ToTimeOfDay(FloorModulo(micros, kMicrosPerDay));
  return fmt::format("{}{}{:02}:{:02}:{:02}.{:.{}}", FormatDate(FloorDivide(micros, kMicrosPerDay)), separator,
                     time.hour, time.minute, time.second, fmt::format("{:06}", time.micros), digits);
}

}  // namespace mlv::delta
