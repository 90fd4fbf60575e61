#include <algorithm>
#include <cmath>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

[[noreturn]] void ThrowNumberOutOfRange(const DataType& type, Position position) {
  ThrowInvalidLiteral("this number is outside the range of " + type.ToSql(), position);
}

// The precision and scale are those of Java's BigDecimal, with no negative scale and no scale above the precision.
ast::Literal DecimalLiteral(std::string_view text, Position position) {
  constexpr int64_t kHugeExponent = int64_t{1} << 32U;
  const size_t exponent_start = text.find_first_of("eE");
  const int64_t exponent = exponent_start == std::string_view::npos
                               ? 0
                               : ParseInteger(text.substr(exponent_start + 1)).value_or(kHugeExponent);
  const std::string_view mantissa = text.substr(0, exponent_start);
  const size_t point = mantissa.find('.');
  const auto fraction = static_cast<int64_t>(point == std::string_view::npos ? 0 : mantissa.size() - point - 1);
  const std::string_view significant = mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size()));
  const int64_t digits = std::max<int64_t>(1, std::ranges::count_if(significant, IsDigit));
  const int64_t scale = fraction - std::clamp(exponent, -kHugeExponent, kHugeExponent);
  const int64_t precision = scale < 0 ? digits - scale : std::max(digits, scale);
  if (precision > DataType::kMaxPrecision) {
    ThrowInvalidLiteral("this number needs more than the 38 digits that a DECIMAL holds", position,
                        "End it with D to make it a DOUBLE.");
  }
  const DataType type = DataType::Decimal(static_cast<int>(precision), static_cast<int>(std::max<int64_t>(scale, 0)));
  const std::optional<Int128> unscaled = ParseDecimal(text, type.precision(), type.scale());
  if (!unscaled) ThrowNumberOutOfRange(type, position);
  return {Value::Decimal(*unscaled), type};
}

ast::Literal FloatingLiteral(std::string_view text, TypeId type, Position position) {
  const std::optional<double> number =
      type == TypeId::kFloat ? std::optional<double>(ParseFloat(text)) : ParseDouble(text);
  if (!number || !std::isfinite(*number)) ThrowNumberOutOfRange(type, position);
  return {Value(*number), type};
}

ast::Literal IntegralLiteral(std::string_view text, TypeId type, Position position) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number || !FitsIntegral(*number, type)) ThrowNumberOutOfRange(type, position);
  return {Value(*number), type};
}

ast::Literal ReadNumber(TokenStream& tokens) {
  const size_t start = tokens.offset();
  std::string text = tokens.Accept("-") ? "-" : "";
  const std::string_view written = tokens.Take().text;
  const size_t length = written.find_last_of("0123456789.") + 1;
  text += written.substr(0, length);
  const std::string suffix = ToUpper(written.substr(length));
  const Position position = tokens.Since(start);
  if (suffix == "Y") return IntegralLiteral(text, TypeId::kByte, position);
  if (suffix == "S") return IntegralLiteral(text, TypeId::kShort, position);
  if (suffix == "L") return IntegralLiteral(text, TypeId::kLong, position);
  if (suffix == "F") return FloatingLiteral(text, TypeId::kFloat, position);
  if (suffix == "BD") return DecimalLiteral(text, position);
  if (suffix == "D" || text.find_first_of("eE") != std::string::npos) {
    return FloatingLiteral(text, TypeId::kDouble, position);
  }
  const std::optional<int64_t> number = text.find('.') == std::string::npos ? ParseInteger(text) : std::nullopt;
  if (!number) return DecimalLiteral(text, position);
  return {Value(*number), FitsIntegral(*number, TypeId::kInt) ? TypeId::kInt : TypeId::kLong};
}

ast::Literal BinaryLiteral(std::string_view hexadecimal, Position position) {
  const std::string digits = (hexadecimal.size() % 2 == 0 ? "" : "0") + ToLower(hexadecimal);
  constexpr std::string_view kDigits = "0123456789abcdef";
  if (digits.find_first_not_of(kDigits) != std::string::npos) {
    ThrowInvalidLiteral("a binary literal holds only hexadecimal digits", position);
  }
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>((kDigits.find(digits[i]) * 16) + kDigits.find(digits[i + 1]));
  }
  return {Value(std::move(bytes)), TypeId::kBinary};
}

ast::ExpressionPtr ReadTypedLiteral(TokenStream& tokens) {
  const Token& type = tokens.Take();
  std::string text = tokens.TakeString("a string");
  const Position position = tokens.Since(type.offset);
  if (type.Is("X")) return MakeExpression(BinaryLiteral(text, position), position);
  if (type.Is("TIME")) ThrowUnsupported("the TIME type", position);
  const bool is_named = ParseNamedTime(text).has_value();
  if (type.Is("DATE")) {
    if (is_named) return MakeExpression(ast::TimestampLiteral{std::move(text), TypeId::kDate}, position);
    const std::optional<int64_t> days = ParseDate(text);
    if (!days) ThrowInvalidLiteral(QuoteString(text) + " is not a valid DATE", position, "Write it as '2024-05-17'.");
    return MakeExpression(ast::Literal{Value(*days), TypeId::kDate}, position);
  }
  if (!is_named && !ParseTimestampNtz(text) && !ParseTimestamp(text)) {
    ThrowInvalidLiteral(QuoteString(text) + " is not a valid TIMESTAMP", position,
                        "Write it as '2024-05-17 08:30:00'.");
  }
  const TypeId id = type.Is("TIMESTAMP_NTZ") ? TypeId::kTimestampNtz : TypeId::kTimestamp;
  return MakeExpression(ast::TimestampLiteral{std::move(text), id}, position);
}

}  // namespace

void ThrowInvalidLiteral(std::string message, Position position, std::string hint) {
  throw Error({.code = ErrorCode::kInvalidLiteral,
               .message = std::move(message),
               .position = position,
               .hint = std::move(hint)});
}

ast::ExpressionPtr TryReadLiteral(TokenStream& tokens) {
  const Token& first = tokens.Peek();
  const Token& second = tokens.Peek(1);
  if (first.Is("INTERVAL")) return TryReadInterval(tokens);
  if (second.kind == TokenKind::kString &&
      first.IsAny({"DATE", "TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ", "X"})) {
    return ReadTypedLiteral(tokens);
  }
  ast::Literal literal;
  if (first.kind == TokenKind::kNumber || (first.Is("-") && second.kind == TokenKind::kNumber)) {
    literal = ReadNumber(tokens);
  } else if (first.kind == TokenKind::kString) {
    literal = {Value(tokens.TakeString("a string")), TypeId::kString};
  } else if (tokens.AcceptAny({"TRUE", "FALSE"})) {
    literal = {Value(first.Is("TRUE")), TypeId::kBoolean};
  } else if (!tokens.Accept("NULL")) {
    return nullptr;
  }
  return MakeExpression(std::move(literal), tokens.Since(first.offset));
}

}  // namespace mlv::sql
