#include "delta/text_annotations.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/json.h"
#include "base/scanning.h"
#include "base/text.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

constexpr const char* kLengthsKey = "__CHAR_VARCHAR_TYPE_STRING";
constexpr const char* kCollationsKey = "__COLLATIONS";

/// Removes the rest of a type from the front of `text`.
void SkipType(std::string_view& text) {
  for (int depth = 0; !text.empty(); text.remove_prefix(1)) {
    if (depth == 0 && (text[0] == ',' || text[0] == '>')) return;
    if (text[0] == '<' || text[0] == '(') ++depth;
    if (text[0] == '>' || text[0] == ')') --depth;
  }
}

/// Removes a member's name from the front of `text`, and returns the position of the field of that name, if any.
std::optional<size_t> ConsumeFieldName(std::string_view& text, const Schema& fields) {
  for (size_t index = 0; index < fields.size(); ++index) {
    if (ConsumePrefix(text, fields[index].name + ":")) return index;
  }
  text.remove_prefix(text.find(':') + 1);
  return std::nullopt;
}

DataType ConsumeLengths(std::string_view& text, const DataType& type);

/// Spark leaves the text as it is when a struct's fields are added, dropped, moved or renamed. So a member goes to the
/// field of its name, or else to the one in its place, unless another member names that.
DataType ConsumeMembers(std::string_view& text, const DataType& type) {
  Schema fields = type.fields();
  std::set<size_t> named;
  for (size_t place = 0; ConsumePrefix(text, place == 0 ? "<" : ","); ++place) {
    const auto found = type.Is(TypeId::kStruct) ? ConsumeFieldName(text, fields) : std::nullopt;
    const size_t index = found.value_or(place);
    if (index < fields.size() && !named.contains(index))
      fields[index].type = ConsumeLengths(text, type.fields()[index].type);
    if (found) named.insert(index);
    SkipType(text);
  }
  ConsumePrefix(text, ">");
  return type.WithFields(std::move(fields));
}

/// Reads a type at the front of `text`, which is spelled as "struct<a:char(2),b:array<string>>", and gives `type`
/// with the lengths that it has.
DataType ConsumeLengths(std::string_view& text, const DataType& type) {
  constexpr size_t kMostDigits = 9;
  if (type.IsNested() && std::ranges::any_of(std::array{"struct", "array", "map"},
                                             [&](const char* word) { return ConsumePrefix(text, word); }))
    return ConsumeMembers(text, type);
  std::string_view rest = text;
  const bool is_char = ConsumePrefix(rest, "char(");
  const auto length = is_char || ConsumePrefix(rest, "varchar(") ? ConsumeNumber(rest, 1, kMostDigits) : std::nullopt;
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
