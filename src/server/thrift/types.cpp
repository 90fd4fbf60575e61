#include "server/thrift/types.h"

#include <algorithm>
#include <array>

namespace mlv::server::thrift {
namespace {

constexpr int kJdbcOther = 1111;

constexpr auto kTypes = std::to_array<TypeDescription>({
    {TypeId::kString, 7, 12, "STRING"},
    {TypeId::kNull, 16, 0, "VOID", 1},
    {TypeId::kBoolean, 0, 16, "BOOLEAN", 1},
    {TypeId::kByte, 1, -6, "TINYINT", 1, 3},
    {TypeId::kShort, 2, 5, "SMALLINT", 2, 5},
    {TypeId::kInt, 3, 4, "INT", 4, 10},
    {TypeId::kLong, 4, -5, "BIGINT", 8, 19},
    {TypeId::kFloat, 5, 6, "FLOAT", 4, 7},
    {TypeId::kDouble, 6, 8, "DOUBLE", 8, 15},
    {TypeId::kDecimal, 15, 3, "DECIMAL", 0, DataType::kMaxPrecision},
    {TypeId::kBinary, 9, -2, "BINARY"},
    {TypeId::kDate, 17, 91, "DATE", 4},
    {TypeId::kTimestamp, 8, 93, "TIMESTAMP", 8},
    {TypeId::kArray, 10, 2003, "ARRAY"},
    {TypeId::kMap, 11, 2000, "MAP"},
    {TypeId::kStruct, 12, 2002, "STRUCT"},
    {TypeId::kYearMonthInterval, 20, kJdbcOther, "INTERVAL_YEAR_MONTH", 4},
    {TypeId::kDayTimeInterval, 21, kJdbcOther, "INTERVAL_DAY_TIME", 8},
});

}  // namespace

std::span<const TypeDescription> AllTypes() { return kTypes; }

const TypeDescription& DescriptionOf(const DataType& type) {
  const auto* found =
      std::ranges::find(kTypes, type.IsTimestamp() ? TypeId::kTimestamp : type.id(), &TypeDescription::id);
  return found == kTypes.end() ? kTypes.front() : *found;
}

}  // namespace mlv::server::thrift
