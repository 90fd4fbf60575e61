#include "delta/text_annotations.h"

#include <algorithm>

#include "base/json.h"
#include "base/scanning.h"
#include "base/text.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

constexpr const char* kLengthsKey = "__CHAR_VARCHAR_TYPE_STRING";
constexpr const char* kCollationsKey = "__COLLATIONS";

/// Removes a type from the front of `text`, which is spelled as "struct<a:char(2),b:array<string>>", and gives `type`
/// with the lengths that it has.
DataType ConsumeLengths(std::string_view& text, const DataType& type) {
  constexpr size_t kMostDigits = 9;
  if (type.IsNested()) {
    text.remove_prefix(std::min(text.find('<'), text.size()));
    Schema fields = type.fields();
    for (Field& field : fields) {
      if (!ConsumePrefix(text, "<")) ConsumePrefix(text, ",");
      // A field that was renamed may still have its former name here.
      if (type.Is(TypeId::kStruct) && !ConsumePrefix(text, field.name + ":")) text.remove_prefix(text.find(':') + 1);
      field.type = ConsumeLengths(text, field.type);
    }
    ConsumePrefix(text, ">");
    return type.WithFields(std::move(fields));
  }
  const bool is_char = ConsumePrefix(text, "char(");
  const auto length = is_char || ConsumePrefix(text, "varchar(") ? ConsumeNumber(text, 1, kMostDigits) : std::nullopt;
  if (text.starts_with("decimal(")) text.remove_prefix(text.find(')') + 1);
  text.remove_prefix(std::min(text.find_first_of(",>"), text.size()));
  if (!length || !type.Is(TypeId::kString)) return type;
  return DataType::Text(is_char ? TextKind::kChar : TextKind::kVarchar, static_cast<int>(*length));
}

/// The annotation maps paths, such as "name" or "name.element", to collations, such as "spark.UTF8_LCASE".
bool ComparesByBytes(const std::string& collations) {
  return std::ranges::all_of(Json::parse(collations), [](const Json& collation) {
    return collation.is_string() && EqualsIgnoreCase(collation.get<std::string>(), "spark.UTF8_BINARY");
  });
}

/// The fields of a struct have annotations of their own.
DataType AsCollated(const DataType& type) {
  if (type.Is(TypeId::kString)) return DataType::Text(TextKind::kCollated);
  if (!type.Is(TypeId::kArray) && !type.Is(TypeId::kMap)) return type;
  Schema fields = type.fields();
  for (Field& field : fields) field.type = AsCollated(field.type);
  return type.WithFields(std::move(fields));
}

}  // namespace

DataType AnnotatedType(const Field& field) {
  if (field.metadata.empty()) return field.type;
  std::map<std::string, std::string> annotations = FieldAnnotations(field);
  std::string_view lengths = annotations[kLengthsKey];
  const DataType type = lengths.empty() ? field.type : ConsumeLengths(lengths, field.type);
  const std::string& collations = annotations[kCollationsKey];
  return collations.empty() || ComparesByBytes(collations) ? type : AsCollated(type);
}

void RefreshLengthAnnotation(Field& column) {
  RemoveAnnotation(column, kLengthsKey);
  AnnotateLengths(column);
}

void AnnotateLengths(Field& column) {
  if (!column.type.HasLengthLimit() || FieldAnnotations(column).contains(kLengthsKey)) return;
  SetAnnotation(column, kLengthsKey, Json(column.type.ToDeclaredString()).dump());
}

}  // namespace mlv::delta
