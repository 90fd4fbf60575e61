#include "base/value_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/calendar_interval.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/interval_text.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/variant_conversion.h"

namespace mlv {
namespace {

template <typename Number>
std::string FormatLikeJava(Number number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const Number size = std::abs(number);
  const bool is_plain = size == 0 || (size >= static_cast<Number>(1e-3) && size < static_cast<Number>(1e7));
  std::array<char, 40> buffer{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char* end = std::to_chars(buffer.begin(), buffer.end(), number, format).ptr;
  // Java always shows two digits, and takes the nearest two: the smallest double is 4.9E-324, not 5.0E-324.
  if (!is_plain && std::find(buffer.data(), end, '.') == end) {
    end = std::to_chars(buffer.begin(), buffer.end(), number, format, 1).ptr;
  }
  std::string text(buffer.data(), end);
  if (is_plain) return text.find('.') == std::string::npos ? text + ".0" : text;
  const size_t exponent = text.find('e');
  return fmt::format("{}E{}", text.substr(0, exponent), std::stoi(text.substr(exponent + 1)));
}

template <typename Number>
std::optional<Number> ParseSpecialNumber(std::string_view text) {
  if (EqualsIgnoreCase(text, "nan") || text == "+NaN" || text == "-NaN") {
    return std::numeric_limits<Number>::quiet_NaN();
  }
  const bool negative = ConsumeSign(text);
  if (!EqualsIgnoreCase(text, "inf") && !EqualsIgnoreCase(text, "infinity")) return std::nullopt;
  return negative ? -std::numeric_limits<Number>::infinity() : std::numeric_limits<Number>::infinity();
}

template <typename Number>
std::optional<Number> ParseLikeJava(std::string_view text) {
  text = Trim(text);
  std::string_view digits = text;
  const bool negative = ConsumeSign(digits);
  if (digits.empty()) return std::nullopt;
  if (!IsDigit(digits.front()) && digits.front() != '.') return ParseSpecialNumber<Number>(text);
  if (std::string_view("dDfF").find(digits.back()) != std::string_view::npos) digits.remove_suffix(1);
  const bool is_hex = ConsumePrefix(digits, "0x") || ConsumePrefix(digits, "0X");
  if (is_hex && digits.find_first_of("pP") == std::string_view::npos) return std::nullopt;
  Number number = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number,
                                            is_hex ? std::chars_format::hex : std::chars_format::general);
  if (fault == std::errc::invalid_argument || end != digits.end()) return std::nullopt;
  // from_chars gives no value for a number out of range, where Java gives infinity or zero.
  if (fault == std::errc::result_out_of_range) {
    return static_cast<Number>(std::strtold(std::string(text).c_str(), nullptr));
  }
  return negative ? -number : number;
}

std::string FormatSmallDecimal(Int128 unscaled, int scale) {
  std::string digits = fmt::format("{}", Absolute(unscaled));
  const int exponent = static_cast<int>(digits.size()) - 1 - scale;
  if (exponent >= -6) return FormatDecimal(unscaled, scale);
  if (digits.size() > 1) digits.insert(1, 1, '.');
  return fmt::format("{}{}E{}", unscaled < 0 ? "-" : "", digits, exponent);
}

std::string FormatNested(const Value& value, const DataType& type, TimeZone zone, SmallDecimals small_decimals) {
  const auto format = [&](const Value& item, const DataType& item_type) {
    return FormatValue(item, item_type, zone, small_decimals);
  };
  std::string text;
  for (size_t index = 0; index < value.items().size(); ++index) {
    const Value& item = value.items()[index];
    if (index > 0) text += ", ";
    if (type.Is(TypeId::kMap)) {
      text += format(item.items()[0], type.key()) + " -> " + format(item.items()[1], type.value());
    } else {
      text += format(item, type.Is(TypeId::kArray) ? type.element() : type.fields()[index].type);
    }
  }
  return type.Is(TypeId::kArray) ? "[" + text + "]" : "{" + text + "}";
}

template <typename T>
std::optional<Value> ToOptionalValue(const std::optional<T>& content) {
  return content ? std::optional(Value(*content)) : std::nullopt;
}

}  // namespace

std::string FormatDouble(double number) { return FormatLikeJava(number); }
std::optional<double> ParseDouble(std::string_view text) { return ParseLikeJava<double>(text); }
std::optional<float> ParseFloat(std::string_view text) { return ParseLikeJava<float>(text); }

std::optional<bool> ParseBoolean(std::string_view text) {
  const std::string word = ToLower(Trim(text));
  if (word == "t" || word == "true" || word == "y" || word == "yes" || word == "1") return true;
  if (word == "f" || word == "false" || word == "n" || word == "no" || word == "0") return false;
  return std::nullopt;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  text = Trim(text);
  if (text.size() > 1 && text[0] == '+' && IsDigit(text[1])) text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool FitsIntegral(Int128 number, TypeId type) {
  const int bits = 8 << (static_cast<int>(type) - static_cast<int>(TypeId::kByte));
  const Int128 limit = Int128{1} << (bits - 1);
  return number >= -limit && number < limit;
}

std::string FormatValue(const Value& value, const DataType& type, TimeZone zone, SmallDecimals small_decimals) {
  if (value.is_null()) return "null";
  if (type.IsIntegral()) return std::to_string(value.integer());
  if (type.IsInterval()) return FormatInterval(value.integer(), type);
  if (type.IsNested()) return FormatNested(value, type, zone, small_decimals);
  switch (type.id()) {
    case TypeId::kBoolean:
      return value.boolean() ? "true" : "false";
    case TypeId::kDecimal:
      return small_decimals == SmallDecimals::kPlain ? FormatDecimal(value.unscaled(), type.scale())
                                                     : FormatSmallDecimal(value.unscaled(), type.scale());
    case TypeId::kFloat:
      return FormatLikeJava(static_cast<float>(value.floating()));
    case TypeId::kDouble:
      return FormatDouble(value.floating());
    case TypeId::kString:
      return value.text();
    case TypeId::kBinary:
      return ToValidUtf8(value.text());
    case TypeId::kDate:
      return FormatDate(value.integer());
    case TypeId::kTimestamp:
      return FormatTimestamp(value.integer(), zone);
    case TypeId::kTimestampNtz:
      return FormatTimestamp(value.integer());
    case TypeId::kCalendarInterval:
      return CalendarInterval::Decode(value.text()).ToString();
    case TypeId::kVariant: {
      std::string json;
      AppendVariantAsJson(json, VariantView(value.text()).ToTree(), zone);
      return json;
    }
    default:
      ThrowUnsupported("showing a value of type " + type.ToSql());
  }
}

std::optional<Value> ParseValue(std::string_view text, const DataType& type, TimeZone zone) {
  if (type.IsIntegral()) {
    const std::optional<int64_t> number = ParseInteger(text);
    return number && FitsIntegral(*number, type.id()) ? std::optional(Value(*number)) : std::nullopt;
  }
  if (type.IsInterval()) return ToOptionalValue(ParseInterval(text, type));
  switch (type.id()) {
    case TypeId::kBoolean:
      return ToOptionalValue(ParseBoolean(text));
    case TypeId::kDecimal: {
      const std::optional<Int128> unscaled = ParseDecimal(text, type.precision(), type.scale());
      return unscaled ? std::optional(Value::Decimal(*unscaled)) : std::nullopt;
    }
    case TypeId::kFloat:
      return ToOptionalValue(ParseFloat(text));
    case TypeId::kDouble:
      return ToOptionalValue(ParseDouble(text));
    case TypeId::kString:
    case TypeId::kBinary:
      return Value(text);
    case TypeId::kDate:
      return ToOptionalValue(ParseDate(text));
    case TypeId::kTimestamp:
      return ToOptionalValue(ParseTimestamp(text, zone));
    case TypeId::kTimestampNtz:
      return ToOptionalValue(ParseTimestampNtz(text));
    case TypeId::kCalendarInterval: {
      const std::optional<CalendarInterval> interval = CalendarInterval::Parse(text);
      return interval ? std::optional(Value(interval->Encode())) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

std::string FormatInstant(int64_t micros) {
  std::string text = FormatTimestamp(micros);
  std::ranges::replace(text, ' ', 'T');
  return text + "Z";
}

}  // namespace mlv
