#include <algorithm>
#include <array>

#include "base/calendar.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "base/value_text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

struct UnitSpelling {
  std::string_view name;
  IntervalUnit field;
  int64_t size;  // In months or microseconds.
};

// The first kTypeUnitCount spellings are the units that an interval type can name.
constexpr size_t kTypeUnitCount = 6;
constexpr auto kUnitSpellings = std::to_array<UnitSpelling>({
    {"YEAR", IntervalUnit::kYear, 12},
    {"MONTH", IntervalUnit::kMonth, 1},
    {"DAY", IntervalUnit::kDay, kMicrosPerDay},
    {"HOUR", IntervalUnit::kHour, kMicrosPerHour},
    {"MINUTE", IntervalUnit::kMinute, kMicrosPerMinute},
    {"SECOND", IntervalUnit::kSecond, kMicrosPerSecond},
    {"WEEK", IntervalUnit::kDay, 7 * kMicrosPerDay},
    {"MILLISECOND", IntervalUnit::kSecond, kMicrosPerMilli},
    {"MICROSECOND", IntervalUnit::kSecond, 1},
});

const UnitSpelling* FindUnit(std::string_view word) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  const auto* unit = std::ranges::find_if(
      kUnitSpellings, [&](const UnitSpelling& spelling) { return EqualsIgnoreCase(word, spelling.name); });
  return unit == kUnitSpellings.end() ? nullptr : unit;
}

bool CountsMonths(IntervalUnit unit) { return unit <= IntervalUnit::kMonth; }

IntervalUnit ReadTypeUnit(TokenStream& tokens) {
  for (size_t i = 0; i < kTypeUnitCount; ++i) {
    if (tokens.Accept(kUnitSpellings.at(i).name)) return kUnitSpellings.at(i).field;
  }
  tokens.Fail("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
}

ast::Literal IntervalLiteral(Int128 amount, const DataType& type, Position position) {
  if (!FitsIntegral(amount, CountsMonths(type.first_unit()) ? TypeId::kInt : TypeId::kLong)) {
    ThrowInvalidLiteral("this interval is too long", position);
  }
  return {Value(static_cast<int64_t>(amount)), type};
}

/// Adds up the parts of `1 DAY 2 HOURS`.
class IntervalSum {
 public:
  void Add(bool negative, std::string_view number, const UnitSpelling& unit, Position position) {
    const std::optional<Int128> amount = Measure(number, unit);
    if (!amount) {
      ThrowInvalidLiteral(QuoteString(number) + " is not a valid number of " + ToLower(unit.name) + "s", position,
                          "Only seconds may have a fraction.");
    }
    total_ += negative ? -*amount : *amount;
    first_ = std::min(first_, unit.field);
    last_ = std::max(last_, unit.field);
  }

  ast::Literal Finish(Position position) const {
    if (CountsMonths(first_) != CountsMonths(last_)) {
      ThrowInvalidLiteral("an interval cannot mix years or months with smaller units", position,
                          "Add two intervals, as in d + INTERVAL 1 MONTH + INTERVAL 2 DAYS.");
    }
    return IntervalLiteral(total_, DataType::Interval(first_, last_), position);
  }

 private:
  static std::optional<Int128> Measure(std::string_view number, const UnitSpelling& unit) {
    if (number.find_first_not_of("+-.0123456789 ") != std::string_view::npos) return std::nullopt;
    const size_t point = number.find('.');
    if (point == std::string_view::npos) {
      const std::optional<int64_t> count = ParseInteger(number);
      return count ? std::optional(Int128{*count} * unit.size) : std::nullopt;
    }
    if (unit.size != kMicrosPerSecond) return std::nullopt;
    // Digits beyond microseconds are cut off, not rounded.
    return ParseDecimal(number.substr(0, point + 7), 20, 6);
  }

  Int128 total_ = 0;
  IntervalUnit first_ = IntervalUnit::kSecond;
  IntervalUnit last_ = IntervalUnit::kYear;
};

// Whether `[sign] value unit` starts at `ahead`.
bool StartsIntervalPart(const TokenStream& tokens, size_t ahead) {
  if (tokens.Peek(ahead).IsAny({"+", "-"})) ++ahead;
  const TokenKind kind = tokens.Peek(ahead).kind;
  return (kind == TokenKind::kNumber || kind == TokenKind::kString) && FindUnit(tokens.Peek(ahead + 1).text) != nullptr;
}

ast::Literal ReadUnitToUnit(TokenStream& tokens, bool negative, const Token& value) {
  const DataType type = ReadIntervalType(tokens);
  std::string text = Unquote(value);
  // The most negative interval overflows if it is read as positive, so the sign is parsed together with the digits.
  if (negative && !text.empty() && IsDigit(text[0])) {
    text.insert(0, "-");
    negative = false;
  }
  const std::optional<int64_t> amount = value.kind == TokenKind::kString ? ParseInterval(text, type) : std::nullopt;
  if (!amount) {
    ThrowInvalidLiteral("this is not a valid " + type.ToSql(), value.position(),
                        "Write it as in '1-6' YEAR TO MONTH or '2 08:30:00' DAY TO SECOND.");
  }
  return IntervalLiteral(negative ? -Int128{*amount} : Int128{*amount}, type, value.position());
}

ast::Literal ReadIntervalParts(TokenStream& tokens) {
  const size_t start = tokens.offset();
  IntervalSum sum;
  while (StartsIntervalPart(tokens, 0)) {
    const bool is_first = tokens.offset() == start;
    const bool negative = tokens.At("-");
    tokens.AcceptAny({"+", "-"});
    const Token& value = tokens.Take();
    if (is_first && tokens.Peek(1).Is("TO")) return ReadUnitToUnit(tokens, negative, value);
    std::string number = Unquote(value);
    const bool has_minus = Trim(number).starts_with('-');
    number = Trim(Trim(number).substr(has_minus ? 1 : 0));
    sum.Add(negative != has_minus, number, *FindUnit(tokens.Take().text), value.position());
  }
  return sum.Finish(tokens.Since(start));
}

// Parses the string of `INTERVAL '1 day 2 hours'`.
ast::Literal IntervalFromString(const Token& token) {
  std::string text = ToLower(Unquote(token));
  std::ranges::replace_if(text, [](char byte) { return byte >= '\t' && byte <= '\r'; }, ' ');
  std::vector<std::string_view> words = Split(text, ' ');
  std::erase(words, "");
  size_t next = !words.empty() && words[0] == "interval" ? 1 : 0;
  IntervalSum sum;
  for (bool is_first = true; is_first || next < words.size(); is_first = false, next += 2) {
    const bool has_sign = next < words.size() && (words[next] == "-" || words[next] == "+");
    const bool negative = has_sign && words[next] == "-";
    if (has_sign) ++next;
    const UnitSpelling* unit = next + 1 < words.size() ? FindUnit(words[next + 1]) : nullptr;
    if (unit == nullptr) {
      ThrowInvalidLiteral(QuoteString(text) + " is not a valid interval", token.position(),
                          "Give each number a unit, as in INTERVAL '1 day 2 hours'.");
    }
    sum.Add(negative, words[next], *unit, token.position());
  }
  return sum.Finish(token.position());
}

}  // namespace

DataType ReadIntervalType(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const IntervalUnit first = ReadTypeUnit(tokens);
  if (!tokens.Accept("TO")) return DataType::Interval(first, first);
  const IntervalUnit last = ReadTypeUnit(tokens);
  if (last <= first || CountsMonths(first) != CountsMonths(last)) {
    ThrowSyntax("an interval cannot run between these units", tokens.Since(start),
                "Use YEAR TO MONTH, or two of DAY, HOUR, MINUTE and SECOND in that order.");
  }
  return DataType::Interval(first, last);
}

ast::ExpressionPtr TryReadInterval(TokenStream& tokens) {
  const size_t start = tokens.offset();
  const Token& value = tokens.Peek(1);
  const bool has_parts = StartsIntervalPart(tokens, 1);
  if (has_parts || value.kind == TokenKind::kString) {
    tokens.Take();
    ast::Literal literal = has_parts ? ReadIntervalParts(tokens) : IntervalFromString(tokens.Take());
    return MakeExpression(std::move(literal), tokens.Since(start));
  }
  if (value.kind == TokenKind::kNumber) {
    ThrowSyntax("expected a unit such as DAYS after this number", value.position());
  }
  const Token& after = tokens.Peek(value.Is("(") ? tokens.AfterParentheses(1) : 2);
  const bool is_operand = value.Is("(") || (value.IsName() && !FollowsOperand(value));
  if (is_operand && FindUnit(after.text) != nullptr) {
    ThrowSyntax("the length of an interval must be a constant", value.position(),
                "Multiply instead, as in n * INTERVAL 1 DAY.");
  }
  return nullptr;
}

}  // namespace mlv::sql
