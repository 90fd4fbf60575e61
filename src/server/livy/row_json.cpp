#include "server/livy/row_json.h"

#include <cmath>

#include "base/base64.h"
#include "base/value_text.h"
#include "server/replies.h"

namespace mlv::server::livy {
namespace {

std::string ValueJson(const Value& value, const DataType& type, TimeZone zone);

std::string NestedJson(const Value& value, const DataType& type, TimeZone zone) {
  std::string members;
  size_t index = 0;
  for (const Value& item : value.items()) {
    if (index > 0) members += ',';
    if (type.Is(TypeId::kArray)) {
      members += ValueJson(item, type.element(), zone);
    } else if (type.Is(TypeId::kMap)) {
      members +=
          Dump(FormatValue(item.items()[0], type.key(), zone)) + ':' + ValueJson(item.items()[1], type.value(), zone);
    } else {
      members += Dump(type.fields()[index].name) + ':' + ValueJson(item, type.fields()[index].type, zone);
    }
    ++index;
  }
  return type.Is(TypeId::kArray) ? '[' + members + ']' : '{' + members + '}';
}

std::string ValueJson(const Value& value, const DataType& type, TimeZone zone) {
  if (value.is_null()) return "null";
  if (type.IsNested()) return NestedJson(value, type, zone);
  if (type.Is(TypeId::kBinary)) return Dump(WriteBase64(value.text()));
  if (type.IsTimestamp()) {
    std::string text = FormatInstant(value.integer());
    if (type.Is(TypeId::kTimestampNtz)) text.pop_back();
    return Dump(text);
  }
  const bool is_number = type.IsNumeric() && (!type.IsFloating() || std::isfinite(value.floating()));
  const std::string text = FormatValue(value, type, zone);
  return is_number || type.Is(TypeId::kBoolean) ? text : Dump(text);
}

}  // namespace

void AppendRow(std::string& json, const Row& row, const Schema& schema, TimeZone zone) {
  json += '[';
  for (size_t column = 0; column < row.size(); ++column) {
    if (column > 0) json += ',';
    json += ValueJson(row[column], schema[column].type, zone);
  }
  json += ']';
}

}  // namespace mlv::server::livy
