#include "server/thrift/cells.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "base/value_text.h"
#include "server/row_stream.h"

namespace mlv::server::thrift {
namespace {

std::string HiveText(const Value& value, const DataType& type, TimeZone zone);

/// Formats an interval as Hive does: "-1 02:03:04.500000000" or "1-2".
std::string HiveInterval(int64_t amount, TypeId type) {
  const char* sign = amount < 0 ? "-" : "";
  const uint64_t size = amount < 0 ? 0 - static_cast<uint64_t>(amount) : static_cast<uint64_t>(amount);
  if (type == TypeId::kYearMonthInterval) return fmt::format("{}{}-{}", sign, size / 12, size % 12);
  const uint64_t seconds = size / 1'000'000;
  return fmt::format("{}{} {:02}:{:02}:{:02}.{:06}000", sign, seconds / 86'400, seconds / 3600 % 24, seconds / 60 % 60,
                     seconds % 60, size % 1'000'000);
}

// Spark escapes nothing within these quotes.
std::string InnerText(const Value& value, const DataType& type, TimeZone zone) {
  if (value.is_null()) return "null";
  return type.Is(TypeId::kString) ? '"' + value.text() + '"' : HiveText(value, type, zone);
}

std::string MapText(const Value& map, const DataType& type, TimeZone zone) {
  std::vector<std::string> entries;
  entries.reserve(map.items().size());
  for (const Value& entry : map.items())
    entries.push_back(InnerText(entry.items()[0], type.key(), zone) + ':' +
                      InnerText(entry.items()[1], type.value(), zone));
  std::ranges::sort(entries);
  return fmt::format("{{{}}}", fmt::join(entries, ","));
}

std::string HiveText(const Value& value, const DataType& type, TimeZone zone) {
  if (type.IsInterval()) return HiveInterval(value.integer(), type.id());
  if (type.Is(TypeId::kBinary)) return ToValidUtf8(value.text());
  if (type.Is(TypeId::kMap)) return MapText(value, type, zone);
  if (!type.IsNested()) return FormatValue(value, type, zone);
  const bool is_array = type.Is(TypeId::kArray);
  std::vector<std::string> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    const Field& field = type.fields()[is_array ? 0 : items.size()];
    items.push_back((is_array ? "" : '"' + field.name + "\":") + InnerText(item, field.type, zone));
  }
  return is_array ? fmt::format("[{}]", fmt::join(items, ",")) : fmt::format("{{{}}}", fmt::join(items, ","));
}

void AppendCell(std::string& bytes, const Value& value, const DataType& type, TimeZone zone) {
  if (type.Is(TypeId::kBoolean)) {
    AppendNumber<int64_t>(bytes, value.boolean() ? 1 : 0);
  } else if (type.IsIntegral()) {
    AppendNumber(bytes, value.integer());
  } else if (type.Is(TypeId::kDouble)) {
    AppendNumber(bytes, value.floating());
  } else if (type.Is(TypeId::kFloat)) {
    // The protocol has only doubles. Spark sends the one with the float's digits, so that 0.1 stays 0.1.
    AppendNumber(bytes, ParseDouble(FormatValue(value, type)).value_or(value.floating()));
  } else if (type.Is(TypeId::kString) || type.Is(TypeId::kBinary)) {
    AppendPiece(bytes, value.text());
  } else {
    AppendPiece(bytes, HiveText(value, type, zone));
  }
}

}  // namespace

void AppendRow(std::string& bytes, const Row& row, const Schema& schema, TimeZone zone) {
  for (size_t column = 0; column < row.size(); ++column) {
    bytes += row[column].is_null() ? '\0' : '\1';
    if (!row[column].is_null()) AppendCell(bytes, row[column], schema[column].type, zone);
  }
}

}  // namespace mlv::server::thrift
