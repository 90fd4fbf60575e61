#include "plan/functions/json_schema.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/value_text.h"
#include "plan/coercion.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

DataType MergeJsonTypes(const DataType& left, const DataType& right);

/// Merges a field into `fields`, which stay sorted by name.
void MergeJsonField(Schema& fields, const Field& field) {
  const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
  if (place != fields.end() && place->name == field.name) {
    place->type = MergeJsonTypes(place->type, field.type);
  } else {
    fields.insert(place, field);
  }
}

DataType MergeJsonTypes(const DataType& left, const DataType& right) {
  if (left == right || right.Is(TypeId::kNull)) return left;
  if (left.Is(TypeId::kNull)) return right;
  if (left.IsNumeric() && right.IsNumeric()) return CommonType(std::vector{left, right}, {}).value();
  if (left.id() != right.id()) return TypeId::kString;
  Schema fields = left.fields();
  for (const Field& field : right.fields()) MergeJsonField(fields, field);
  return left.WithFields(std::move(fields));
}

DataType TypeOfJsonInteger(const std::string& text) {
  if (ParseInteger(text)) return TypeId::kLong;
  const auto digits = static_cast<int>(std::ranges::count_if(text, IsDigit));
  return digits <= DataType::kMaxPrecision ? DataType::Decimal(digits, 0) : TypeId::kDouble;
}

DataType TypeOfJson(const JsonNode& node) {
  using Kind = JsonNode::Kind;
  if (node.Is(Kind::kBoolean)) return TypeId::kBoolean;
  if (node.Is(Kind::kInteger)) return TypeOfJsonInteger(node.text);
  if (node.Is(Kind::kFloating)) return TypeId::kDouble;
  if (node.Is(Kind::kArray)) {
    DataType element;
    for (const JsonNode& item : node.items) element = MergeJsonTypes(element, TypeOfJson(item));
    return DataType::Array(element);
  }
  if (!node.Is(Kind::kObject)) return node.Is(Kind::kString) && !node.text.empty() ? TypeId::kString : TypeId::kNull;
  Schema fields;
  for (const JsonNode& item : node.items) MergeJsonField(fields, {.name = item.key, .type = TypeOfJson(item)});
  return DataType::Struct(std::move(fields));
}

/// Finishes an inferred type: a value that was always null becomes STRING, and one with only empty objects is dropped.
std::optional<DataType> WithoutEmptyTypes(const DataType& type) {
  if (!type.IsNested()) return type.Is(TypeId::kNull) ? TypeId::kString : type;
  Schema fields;
  for (const Field& field : type.fields()) {
    const std::optional<DataType> kept = WithoutEmptyTypes(field.type);
    if (kept && !field.name.empty()) fields.push_back({.name = field.name, .type = *kept});
  }
  return fields.empty() ? std::nullopt : std::optional(type.WithFields(std::move(fields)));
}

}  // namespace

DataType InferJsonType(const JsonNode& example) {
  const DataType type = TypeOfJson(example);
  if (!type.IsNested()) return WithoutEmptyTypes(type).value();
  return WithoutEmptyTypes(type).value_or(type.Is(TypeId::kArray) ? DataType::Array(DataType::Struct({}))
                                                                  : DataType::Struct({}));
}

DataType ParseJsonSchema(const std::string& text) {
  if (Trim(text).starts_with('{')) ThrowUnsupported("a schema that is itself written in JSON");
  try {
    return sql::ParseDataType(text);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): then it must be a list of columns
  }
  try {
    return DataType::Struct(sql::ParseSchema(text));
  } catch (const Error& error) {
    // The error's position is dropped, because it points into the schema's text and not into the statement.
    throw Error(error.code(), fmt::format("in the schema {}: {}", QuoteString(text), error.message()));
  }
}

}  // namespace mlv::plan
