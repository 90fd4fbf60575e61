#include "delta/parsed_statistics.h"

#include <algorithm>
#include <map>

#include "base/json_tree.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "delta/properties.h"

namespace mlv::delta {
namespace {

/// Returns the leading columns that have statistics. Each leaf of a struct counts as one. `left` is the remaining
/// quota.
Schema IndexedColumns(const Schema& columns, int64_t& left) {
  Schema indexed;
  for (const Field& column : columns) {
    if (column.type.Is(TypeId::kStruct)) {
      Schema fields = IndexedColumns(column.type.fields(), left);
      if (!fields.empty()) indexed.push_back({.name = column.name, .type = DataType::Struct(std::move(fields))});
    } else if (left > 0) {
      --left;
      indexed.push_back({.name = column.name, .type = column.type});
    }
  }
  return indexed;
}

/// Appends the struct of one statistic, such as minValues. `type_for` maps a column's type to that of its statistic, or
/// to the type of NULL if it has none.
void AddStatistic(Schema& fields, const std::string& name, const Schema& columns,
                  DataType (*type_for)(const DataType&)) {
  Schema members;
  for (const Field& column : columns) {
    if (column.type.Is(TypeId::kStruct)) {
      AddStatistic(members, column.name, column.type.fields(), type_for);
    } else if (DataType type = type_for(column.type); !type.Is(TypeId::kNull)) {
      members.push_back({.name = column.name, .type = std::move(type)});
    }
  }
  if (!members.empty()) fields.push_back({.name = name, .type = DataType::Struct(std::move(members))});
}

DataType TypeOfBound(const DataType& type) {
  return type.IsNumeric() || type.IsDatetime() || type.Is(TypeId::kString) ? type : DataType();
}

DataType TypeOfCount(const DataType& /*type*/) { return TypeId::kLong; }

Value StatisticFromJson(const JsonNode& json, const DataType& type) {
  using enum JsonNode::Kind;
  if (!type.Is(TypeId::kStruct)) {
    if (json.Is(kNull) || json.Is(kObject) || json.Is(kArray)) return {};
    return ParseValue(json.text, type).value_or(Value());
  }
  if (!json.Is(kObject)) return {};
  std::map<std::string_view, const JsonNode*> members;
  for (const JsonNode& member : json.items) members[member.key] = &member;
  Value::Items items;
  for (const Field& field : type.fields()) {
    const auto found = members.find(field.name);
    items.push_back(found == members.end() ? Value() : StatisticFromJson(*found->second, field.type));
  }
  return Value(std::move(items));
}

}  // namespace

ParsedStatistics::ParsedStatistics(const Metadata& metadata) : partition_zone_(PartitionTimeZone(metadata)) {
  const Schema physical = PhysicalSchema(metadata);
  const std::vector<size_t> partition_indexes = PartitionIndexes(metadata);
  Schema stored;
  for (size_t index = 0; index < physical.size(); ++index) {
    if (std::ranges::count(partition_indexes, index) == 0) stored.push_back(physical[index]);
  }
  int64_t left = IndexedColumnCount(metadata);
  const Schema indexed = IndexedColumns(stored, left);
  Schema statistics{{.name = "numRecords", .type = TypeId::kLong}};
  AddStatistic(statistics, "minValues", indexed, TypeOfBound);
  AddStatistic(statistics, "maxValues", indexed, TypeOfBound);
  AddStatistic(statistics, "nullCount", indexed, TypeOfCount);
  statistics.push_back({.name = "tightBounds", .type = TypeId::kBoolean});
  fields_.push_back({.name = "stats_parsed", .type = DataType::Struct(std::move(statistics))});
  if (partition_indexes.empty()) return;
  Schema partition;
  for (const size_t index : partition_indexes)
    partition.push_back({.name = physical[index].name, .type = physical[index].type});
  fields_.push_back({.name = "partitionValues_parsed", .type = DataType::Struct(std::move(partition))});
}

Value::Items ParsedStatistics::ValuesOf(const AddFile& file) const {
  const JsonNode statistics = ReadJson(file.stats, JsonDialect::kRecords).value_or(JsonNode());
  Value::Items values{StatisticFromJson(statistics, fields_[0].type)};
  if (fields_.size() == 1) return values;
  Value::Items partition;
  for (const Field& column : fields_[1].type.fields())
    partition.push_back(ReadPartitionValue(file, column, partition_zone_));
  values.emplace_back(std::move(partition));
  return values;
}

}  // namespace mlv::delta
