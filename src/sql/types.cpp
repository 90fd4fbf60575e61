#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/error_code.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

struct TypeSpelling {
  std::string_view name;
  TypeId id;
};

constexpr auto kPlainTypes = std::to_array<TypeSpelling>({{"BOOLEAN", TypeId::kBoolean},
                                                          {"TINYINT", TypeId::kByte},
                                                          {"BYTE", TypeId::kByte},
                                                          {"SMALLINT", TypeId::kShort},
                                                          {"SHORT", TypeId::kShort},
                                                          {"INT", TypeId::kInt},
                                                          {"INTEGER", TypeId::kInt},
                                                          {"BIGINT", TypeId::kLong},
                                                          {"LONG", TypeId::kLong},
                                                          {"FLOAT", TypeId::kFloat},
                                                          {"REAL", TypeId::kFloat},
                                                          {"DOUBLE", TypeId::kDouble},
                                                          {"STRING", TypeId::kString},
                                                          {"BINARY", TypeId::kBinary},
                                                          {"DATE", TypeId::kDate},
                                                          {"TIMESTAMP", TypeId::kTimestamp},
                                                          {"TIMESTAMP_LTZ", TypeId::kTimestamp},
                                                          {"TIMESTAMP_NTZ", TypeId::kTimestampNtz},
                                                          {"VOID", TypeId::kNull},
                                                          {"VARIANT", TypeId::kVariant}});

[[noreturn]] void ThrowBadType(std::string message, Position position, std::string hint) {
  throw Error({.code = ErrorCode::kUnsupportedType,
               .message = std::move(message),
               .position = position,
               .hint = std::move(hint)});
}

std::string HintForUnknownType(const Token& name) {
  if (name.IsAny({"TEXT", "NVARCHAR", "NCHAR", "UNIQUEIDENTIFIER", "UUID"})) return "Use STRING.";
  if (name.IsAny({"DATETIME", "DATETIME2", "TIMESTAMPTZ"})) return "Use TIMESTAMP.";
  if (name.IsAny({"BIT", "BOOL"})) return "Use BOOLEAN.";
  if (name.IsAny({"MONEY", "NUMBER"})) return "Use DECIMAL, such as DECIMAL(19,4).";
  std::vector<std::string> names{"DECIMAL", "VARCHAR", "ARRAY", "MAP", "STRUCT"};
  for (const TypeSpelling& type : kPlainTypes) names.emplace_back(type.name);
  return SuggestNames(name.text, names);
}

DataType ReadDecimalParameters(TokenStream& tokens, size_t start) {
  if (!tokens.Accept("(")) return TypeId::kDecimal;
  const int64_t precision = tokens.TakeInteger("a precision");
  const int64_t scale = tokens.Accept(",") ? tokens.TakeInteger("a scale") : 0;
  tokens.Expect(")");
  if (precision < 1 || precision > DataType::kMaxPrecision || scale > precision) {
    ThrowBadType(fmt::format("DECIMAL({},{}) is not a valid type", precision, scale), tokens.Since(start),
                 "The precision is from 1 to 38, and the scale is at most the precision.");
  }
  return DataType::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

DataType ReadStringLength(TokenStream& tokens, TextKind kind) {
  if (!tokens.Accept("(")) return TypeId::kString;
  if (tokens.At("MAX")) tokens.Fail("a length", "Use STRING for text of any length.");
  const int64_t length = tokens.TakeInteger("a length");
  tokens.Expect(")");
  return DataType::Text(kind, static_cast<int>(std::min<int64_t>(length, std::numeric_limits<int>::max())));
}

Field ReadDeclaredField(TokenStream& tokens);

DataType ReadNestedType(TokenStream& tokens, const Token& name) {
  if (name.Is("STRUCT") && tokens.Accept("<>")) return DataType::Struct({});
  tokens.Expect("<");
  DataType type;
  if (name.Is("STRUCT")) {
    type = DataType::Struct(tokens.At(">") ? Schema{} : tokens.List(ReadDeclaredField));
  } else if (name.Is("ARRAY")) {
    type = DataType::Array(ReadDeclaredType(tokens));
  } else {
    DataType key = ReadDeclaredType(tokens);
    tokens.Expect(",");
    type = DataType::Map(std::move(key), ReadDeclaredType(tokens));
  }
  tokens.Expect(">");
  return type;
}

DataType ReadTypeWithoutCollation(TokenStream& tokens) {
  if (tokens.Peek().kind != TokenKind::kWord) tokens.Fail("a data type");
  if (tokens.Accept({"TIMESTAMP", "WITHOUT", "TIME", "ZONE"})) return TypeId::kTimestampNtz;
  if (tokens.Accept({"TIMESTAMP", "WITH", "LOCAL", "TIME", "ZONE"})) return TypeId::kTimestamp;
  const Token& name = tokens.Take();
  for (const TypeSpelling& type : kPlainTypes) {
    if (name.Is(type.name)) return type.id;
  }
  if (name.IsAny({"DECIMAL", "DEC", "NUMERIC"})) return ReadDecimalParameters(tokens, name.offset);
  if (name.Is("VARCHAR")) return ReadStringLength(tokens, TextKind::kVarchar);
  if (name.IsAny({"CHAR", "CHARACTER"})) return ReadStringLength(tokens, TextKind::kChar);
  if (name.IsAny({"ARRAY", "MAP", "STRUCT"})) return ReadNestedType(tokens, name);
  if (name.Is("INTERVAL")) {
    const bool has_unit = tokens.Peek().IsAny({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"});
    return has_unit ? ReadIntervalType(tokens) : TypeId::kCalendarInterval;
  }
  ThrowBadType("the data type " + ToUpper(name.text) + " is not supported", name.position(), HintForUnknownType(name));
}

std::string CommentMetadata(std::string_view comment) {
  std::string json = R"({"comment":")";
  for (const char byte : comment) {
    const bool is_special = byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
    json += is_special ? fmt::format("\\u{:04x}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return json + "\"}";
}

Field ReadDeclaredField(TokenStream& tokens) {
  Field field{.name = tokens.TakeName("a field name").name};
  tokens.Accept(":");
  field.type = ReadDeclaredType(tokens);
  field.nullable = !tokens.Accept({"NOT", "NULL"});
  if (tokens.Accept("COMMENT")) field.metadata = CommentMetadata(tokens.TakeString("a comment in quotes"));
  return field;
}

}  // namespace

DataType ReadDeclaredType(TokenStream& tokens) {
  const Nesting nesting(tokens);
  DataType type = ReadTypeWithoutCollation(tokens);
  tokens.Refuse({"COLLATE"}, "COLLATE");
  return type;
}

DataType ReadDataType(TokenStream& tokens) { return ReadDeclaredType(tokens).WithPlainText(); }

Field ReadField(TokenStream& tokens) {
  Field field = ReadDeclaredField(tokens);
  field.type = field.type.WithPlainText();
  return field;
}

}  // namespace mlv::sql
