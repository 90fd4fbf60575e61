#include "delta/schema_json.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/error_code.h"
#include "base/json.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/column_rule.h"
#include "delta/text_annotations.h"

namespace mlv::delta {
namespace {

constexpr auto kPrimitiveNames = std::to_array<std::pair<TypeId, std::string_view>>({
    {TypeId::kNull, "void"},
    {TypeId::kBoolean, "boolean"},
    {TypeId::kByte, "byte"},
    {TypeId::kShort, "short"},
    {TypeId::kInt, "integer"},
    {TypeId::kLong, "long"},
    {TypeId::kDecimal, "decimal"},
    {TypeId::kFloat, "float"},
    {TypeId::kDouble, "double"},
    {TypeId::kString, "string"},
    {TypeId::kBinary, "binary"},
    {TypeId::kDate, "date"},
    {TypeId::kTimestamp, "timestamp"},
    {TypeId::kTimestampNtz, "timestamp_ntz"},
    {TypeId::kVariant, "variant"},
});

Json MetadataOf(const Field& field) { return field.metadata.empty() ? Json::object() : Json::parse(field.metadata); }

std::string MetadataText(const Json& metadata) {
  return metadata.is_object() && !metadata.empty() ? metadata.dump() : "";
}

Json TypeToJson(const DataType& type) {
  if (type.Is(TypeId::kDecimal)) return fmt::format("decimal({},{})", type.precision(), type.scale());
  for (const auto& [id, name] : kPrimitiveNames) {
    if (type.Is(id)) return name;
  }
  Json json;
  if (type.Is(TypeId::kArray)) {
    json["type"] = "array";
    json["elementType"] = TypeToJson(type.element());
    json["containsNull"] = type.fields().back().nullable;
  } else if (type.Is(TypeId::kMap)) {
    json["type"] = "map";
    json["keyType"] = TypeToJson(type.key());
    json["valueType"] = TypeToJson(type.value());
    json["valueContainsNull"] = type.fields().back().nullable;
  } else if (type.Is(TypeId::kStruct)) {
    json["type"] = "struct";
    json["fields"] = Json::array();
    for (const Field& field : type.fields()) {
      Json& entry = json["fields"].emplace_back();
      entry["name"] = field.name;
      entry["type"] = TypeToJson(field.type);
      entry["nullable"] = field.nullable;
      entry["metadata"] = MetadataOf(field);
    }
  } else {
    ThrowInternal("Delta has no name for the type " + type.ToString());
  }
  return json;
}

[[noreturn]] void ThrowUnknownType(std::string_view name) {
  throw Error(ErrorCode::kDeltaUnsupportedFeature, fmt::format("the column type {} is not supported", Quote(name)));
}

DataType PrimitiveFromName(std::string_view text) {
  for (const auto& [id, name] : kPrimitiveNames) {
    if (text == name) return id;
  }
  if (text.starts_with("varchar(") || text.starts_with("char(")) return TypeId::kString;
  std::string_view rest = text;
  if (!ConsumePrefix(rest, "decimal(") || !rest.ends_with(')')) ThrowUnknownType(text);
  const auto numbers = Split(rest.substr(0, rest.size() - 1), ',');
  if (numbers.size() != 2) ThrowUnknownType(text);
  const int64_t precision = ParseInteger(numbers[0]).value_or(-1);
  const int64_t scale = ParseInteger(numbers[1]).value_or(-1);
  if (precision < 1 || precision > DataType::kMaxPrecision || scale < 0 || scale > precision) ThrowUnknownType(text);
  return DataType::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

DataType TypeFromJson(const Json& json) {
  if (json.is_string()) return PrimitiveFromName(json.get<std::string>());
  const std::string kind = TextAt(json, "type");
  if (kind == "array") return DataType::Array(TypeFromJson(json.at("elementType")), json.value("containsNull", true));
  if (kind == "map") {
    return DataType::Map(TypeFromJson(json.at("keyType")), TypeFromJson(json.at("valueType")),
                         json.value("valueContainsNull", true));
  }
  if (kind != "struct") ThrowUnknownType(kind);
  Schema fields;
  for (const Json& field : json.at("fields")) {
    fields.push_back({.name = TextAt(field, "name"),
                      .type = TypeFromJson(field.at("type")),
                      .nullable = field.value("nullable", true),
                      .metadata = field.contains("metadata") ? MetadataText(field.at("metadata")) : ""});
    fields.back().type = AnnotatedType(fields.back());
  }
  return DataType::Struct(std::move(fields));
}

}  // namespace

std::string SchemaToJson(const Schema& schema) { return Dump(TypeToJson(DataType::Struct(schema))); }

Schema SchemaFromJson(std::string_view json) {
  try {
    const DataType type = TypeFromJson(Json::parse(json));
    if (!type.Is(TypeId::kStruct)) throw Error(ErrorCode::kDeltaInvalidLog, "the schema is not a list of columns");
    return type.fields();
  } catch (const Json::exception& error) {
    throw Error(ErrorCode::kDeltaInvalidLog, fmt::format("the schema is malformed ({})", error.what()));
  }
}

std::map<std::string, std::string> FieldAnnotations(const Field& field) {
  std::map<std::string, std::string> annotations;
  const Json metadata = MetadataOf(field);
  for (const auto& [key, value] : metadata.items()) {
    annotations[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return annotations;
}

void SetAnnotation(Field& field, const std::string& key, const std::string& json) {
  Json metadata = MetadataOf(field);
  metadata[key] = Json::parse(json);
  field.metadata = MetadataText(metadata);
}

void RemoveAnnotation(Field& field, const std::string& key) {
  Json metadata = MetadataOf(field);
  metadata.erase(key);
  field.metadata = MetadataText(metadata);
}

void NoteTypeChange(Field& field, const DataType& from) {
  Json metadata = MetadataOf(field);
  metadata["delta.typeChanges"].push_back({{"fromType", TypeToJson(from)}, {"toType", TypeToJson(field.type)}});
  field.metadata = MetadataText(metadata);
}

std::string WithoutDeltaAnnotations(const Field& field) {
  Json kept = Json::object();
  const Json metadata = MetadataOf(field);
  for (const auto& [key, value] : metadata.items()) {
    const bool is_reserved = key.starts_with("delta.") || key.ends_with("_DEFAULT") || key == "parquet.field.id";
    if (!is_reserved || IsAnnotationOfRule(key)) kept[key] = value;
  }
  return MetadataText(kept);
}

}  // namespace mlv::delta
