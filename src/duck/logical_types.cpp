#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error_code.h"
#include "base/text.h"
#include "duck/handle_internal.h"

namespace mlv::duck {
namespace {

struct TypePair {
  TypeId spark;
  duckdb_type duck;
};

// The first pair that matches counts, in either direction.
constexpr auto kFlatTypes = std::to_array<TypePair>({
    {TypeId::kBoolean, DUCKDB_TYPE_BOOLEAN},
    {TypeId::kByte, DUCKDB_TYPE_TINYINT},
    {TypeId::kShort, DUCKDB_TYPE_SMALLINT},
    {TypeId::kInt, DUCKDB_TYPE_INTEGER},
    {TypeId::kLong, DUCKDB_TYPE_BIGINT},
    {TypeId::kFloat, DUCKDB_TYPE_FLOAT},
    {TypeId::kDouble, DUCKDB_TYPE_DOUBLE},
    {TypeId::kString, DUCKDB_TYPE_VARCHAR},
    {TypeId::kBinary, DUCKDB_TYPE_BLOB},
    {TypeId::kDate, DUCKDB_TYPE_DATE},
    {TypeId::kTimestamp, DUCKDB_TYPE_TIMESTAMP_TZ},
    {TypeId::kTimestampNtz, DUCKDB_TYPE_TIMESTAMP},
    {TypeId::kNull, DUCKDB_TYPE_BOOLEAN},
    {TypeId::kYearMonthInterval, DUCKDB_TYPE_INTEGER},
    {TypeId::kDayTimeInterval, DUCKDB_TYPE_BIGINT},
    {TypeId::kVariant, DUCKDB_TYPE_BLOB},
    {TypeId::kCalendarInterval, DUCKDB_TYPE_BLOB},
    {TypeId::kNull, DUCKDB_TYPE_SQLNULL},
    {TypeId::kShort, DUCKDB_TYPE_UTINYINT},
    {TypeId::kInt, DUCKDB_TYPE_USMALLINT},
    {TypeId::kLong, DUCKDB_TYPE_UINTEGER},
    {TypeId::kString, DUCKDB_TYPE_UUID},
    {TypeId::kString, DUCKDB_TYPE_ENUM},
    {TypeId::kTimestampNtz, DUCKDB_TYPE_TIMESTAMP_S},
    {TypeId::kTimestampNtz, DUCKDB_TYPE_TIMESTAMP_MS},
    {TypeId::kTimestampNtz, DUCKDB_TYPE_TIMESTAMP_NS},
});

LogicalType ToLogicalStruct(const Schema& fields) {
  std::vector<LogicalType> owned;
  std::vector<duckdb_logical_type> types;
  std::vector<const char*> names;
  for (const Field& field : fields) {
    types.push_back(owned.emplace_back(ToLogicalType(field.type)).get());
    names.push_back(field.name.c_str());
  }
  return LogicalType(duckdb_create_struct_type(types.data(), names.data(), types.size()));
}

}  // namespace

LogicalType ToLogicalType(const DataType& type) {
  switch (type.id()) {
    case TypeId::kDecimal:
      return LogicalType(
          duckdb_create_decimal_type(static_cast<uint8_t>(type.precision()), static_cast<uint8_t>(type.scale())));
    case TypeId::kArray:
      return LogicalType(duckdb_create_list_type(ToLogicalType(type.element()).get()));
    case TypeId::kMap:
      return LogicalType(duckdb_create_map_type(ToLogicalType(type.key()).get(), ToLogicalType(type.value()).get()));
    case TypeId::kStruct:
      return ToLogicalStruct(type.fields());
    default:
      const auto* pair = std::ranges::find(kFlatTypes, type.id(), &TypePair::spark);
      if (pair == kFlatTypes.end()) ThrowUnsupported("computing with the type " + type.ToSql());
      return LogicalType(duckdb_create_logical_type(pair->duck));
  }
}

DataType ToDataType(duckdb_logical_type type, const std::string& column) {
  const auto convert = [&](duckdb_logical_type child) { return ToDataType(LogicalType(child).get(), column); };
  const duckdb_type id = duckdb_get_type_id(type);
  switch (id) {
    case DUCKDB_TYPE_DECIMAL:
      return DataType::Decimal(duckdb_decimal_width(type), duckdb_decimal_scale(type));
    case DUCKDB_TYPE_UBIGINT:
      return DataType::Decimal(20, 0);
    case DUCKDB_TYPE_HUGEINT:
      return DataType::Decimal(DataType::kMaxPrecision, 0);
    case DUCKDB_TYPE_LIST:
      return DataType::Array(convert(duckdb_list_type_child_type(type)));
    case DUCKDB_TYPE_MAP:
      return DataType::Map(convert(duckdb_map_type_key_type(type)), convert(duckdb_map_type_value_type(type)));
    case DUCKDB_TYPE_STRUCT: {
      Schema fields;
      for (idx_t index = 0; index < duckdb_struct_type_child_count(type); ++index) {
        fields.push_back({.name = TakeText(duckdb_struct_type_child_name(type, index)),
                          .type = convert(duckdb_struct_type_child_type(type, index))});
      }
      return DataType::Struct(std::move(fields));
    }
    default:
      const auto* pair = std::ranges::find(kFlatTypes, id, &TypePair::duck);
      if (pair != kFlatTypes.end()) return pair->spark;
      throw Error(ErrorCode::kUnsupportedType, fmt::format("column {} has a type that Spark lacks", Quote(column)));
  }
}

}  // namespace mlv::duck
