#include "duck/quoting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <vector>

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

std::string NestedLiteral(const Value::Items& items, const DataType& type) {
  std::vector<std::string> parts;
  for (const Value& item : items) {
    if (type.Is(TypeId::kArray)) {
      parts.push_back(Literal(item, type.element()));
    } else if (type.Is(TypeId::kMap)) {
      parts.push_back(Literal(item.items()[0], type.key()) + ": " + Literal(item.items()[1], type.value()));
    } else {
      const Field& field = type.fields()[parts.size()];
      parts.push_back(Identifier(field.name) + " := " + Literal(item, field.type));
    }
  }
  if (type.Is(TypeId::kArray)) return fmt::format("[{}]", fmt::join(parts, ", "));
  if (type.Is(TypeId::kMap)) return fmt::format("MAP {{{}}}", fmt::join(parts, ", "));
  return fmt::format("struct_pack({})", fmt::join(parts, ", "));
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
    default:
      return type.IsNested() ? NestedLiteral(value.items(), type) : std::to_string(value.integer());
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
  return fmt::format("[{}]", fmt::join(texts | std::views::transform(StringLiteral), ", "));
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
      return fmt::format("STRUCT({})", ColumnDefinitions(type.fields()));
    default:
      return type.ToSql();
  }
}

std::string ColumnDefinitions(const Schema& fields) {
  const auto define = [](const Field& field) { return Identifier(field.name) + " " + TypeName(field.type); };
  return fmt::format("{}", fmt::join(fields | std::views::transform(define), ", "));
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
