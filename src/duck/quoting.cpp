#include "duck/quoting.h"

#include <fmt/format.h>

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/text.h"

namespace mlv::duck {
namespace {

std::string Enclose(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char character : text) quoted.append(character == quote ? 2 : 1, character);
  return quoted + quote;
}

template <typename Items, typename Write>
std::string JoinWritten(const Items& items, Write write) {
  std::string text;
  for (size_t index = 0; index < items.size(); ++index) text += (index == 0 ? "" : ", ") + write(items[index], index);
  return text;
}

std::string BinaryLiteral(std::string_view bytes) {
  std::string text = "unhex('";
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text + "')";
}

std::string DateLiteral(int64_t days) {
  const std::string text = FormatDate(days);
  const bool has_ordinary_year = IsDigit(text.front()) && !text.starts_with("0000");
  return has_ordinary_year ? fmt::format("DATE '{}'", text) : fmt::format("(DATE '1970-01-01' + {})", days);
}

/// A literal that may still need a cast to get the right type.
std::string UntypedLiteral(const Value& value, const DataType& type) {
  switch (type.id()) {
    case TypeId::kDecimal:
      return "'" + FormatDecimal(value.unscaled(), type.scale()) + "'";
    case TypeId::kFloat:
      return fmt::format("'{}'", static_cast<float>(value.floating()));
    case TypeId::kDouble:
      return fmt::format("'{}'", value.floating());
    case TypeId::kString:
      return StringLiteral(value.text());
    case TypeId::kArray:
      return "[" +
             JoinWritten(value.items(), [&](const Value& item, size_t) { return Literal(item, type.element()); }) + "]";
    case TypeId::kMap:
      return "MAP {" +
             JoinWritten(value.items(),
                         [&](const Value& entry, size_t) {
                           return Literal(entry.items()[0], type.key()) + ": " +
                                  Literal(entry.items()[1], type.value());
                         }) +
             "}";
    case TypeId::kStruct:
      return "struct_pack(" +
             JoinWritten(type.fields(),
                         [&](const Field& field, size_t index) {
                           return Identifier(field.name) + " := " + Literal(value.items()[index], field.type);
                         }) +
             ")";
    default:
      return std::to_string(value.integer());
  }
}

}  // namespace

std::string Identifier(std::string_view name) {
  if (name.empty() || name.find('\0') != std::string_view::npos) {
    ThrowUnsupported("a field name that is empty or holds a NUL character");
  }
  return Enclose(name, '"');
}

std::string StringLiteral(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return Enclose(text, '\'');
  // The C API takes SQL that ends at the first NUL.
  return "decode(" + BinaryLiteral(text) + ")";
}

std::string StringList(std::span<const std::string> texts) {
  return "[" + JoinWritten(texts, [](const std::string& text, size_t) { return StringLiteral(text); }) + "]";
}

std::string TypeName(const DataType& type) {
  switch (type.id()) {
    case TypeId::kNull:
      return "BOOLEAN";
    case TypeId::kInt:
    case TypeId::kYearMonthInterval:
      return "INTEGER";
    case TypeId::kDayTimeInterval:
      return "BIGINT";
    case TypeId::kString:
      return "VARCHAR";
    case TypeId::kBinary:
    case TypeId::kVariant:
    case TypeId::kCalendarInterval:
      return "BLOB";
    case TypeId::kTimestamp:
      return "TIMESTAMPTZ";
    case TypeId::kTimestampNtz:
      return "TIMESTAMP";
    case TypeId::kArray:
      return TypeName(type.element()) + "[]";
    case TypeId::kMap:
      return fmt::format("MAP({}, {})", TypeName(type.key()), TypeName(type.value()));
    case TypeId::kStruct:
      return "STRUCT(" +
             JoinWritten(type.fields(), [](const Field& field,
                                           size_t) { return Identifier(field.name) + " " + TypeName(field.type); }) +
             ")";
    default:
      return type.ToSql();
  }
}

std::string Literal(const Value& value, const DataType& type) {
  if (value.is_null()) return fmt::format("CAST(NULL AS {})", TypeName(type));
  switch (type.id()) {
    case TypeId::kBoolean:
      return value.boolean() ? "TRUE" : "FALSE";
    case TypeId::kBinary:
    case TypeId::kVariant:
    case TypeId::kCalendarInterval:
      return BinaryLiteral(value.text());
    case TypeId::kDate:
      return DateLiteral(value.integer());
    case TypeId::kTimestamp:
      return fmt::format("make_timestamptz(CAST({} AS BIGINT))", value.integer());
    case TypeId::kTimestampNtz:
      return fmt::format("make_timestamp(CAST({} AS BIGINT))", value.integer());
    default:
      // DuckDB gives a bare number or string whatever type suits its neighbours.
      return fmt::format("CAST({} AS {})", UntypedLiteral(value, type), TypeName(type));
  }
}

}  // namespace mlv::duck
