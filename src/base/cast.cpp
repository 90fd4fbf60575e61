#include "base/cast.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/interval_text.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"
#include "base/variant_conversion.h"

namespace mlv {
namespace {

using MaybeValue = std::optional<Value>;

constexpr int kMicrosScale = 6;

bool IsExactNumber(const DataType& type) { return type.IsIntegral() || type.Is(TypeId::kDecimal); }

/// Whether the cast is one of those that Spark allows only outside ANSI mode.
bool IsLegacyOnlyCast(const DataType& from, const DataType& to) {
  if (from.Is(TypeId::kDate)) return to.IsNumeric() || to.Is(TypeId::kBoolean);
  if (from.Is(TypeId::kTimestamp)) return to.Is(TypeId::kBoolean);
  if (from.Is(TypeId::kBoolean)) return to.Is(TypeId::kTimestamp);
  return from.IsIntegral() && to.Is(TypeId::kBinary);
}

bool CanCastFlat(const DataType& from, const DataType& to) {
  if (from.Is(TypeId::kString)) return !to.Is(TypeId::kNull);
  if (from.IsInterval()) return from.id() == to.id() || IsExactNumber(to);
  if (to.IsInterval()) return IsExactNumber(from);
  if (from.IsDatetime()) return to.IsDatetime() || (from.Is(TypeId::kTimestamp) && to.IsNumeric());
  if (from.Is(TypeId::kBoolean)) return to.IsNumeric();
  return from.IsNumeric() && (to.IsNumeric() || to.Is(TypeId::kBoolean) || to.Is(TypeId::kTimestamp));
}

/// Java's conversion of a double: NaN is 0, and numbers out of range take the nearest end.
template <typename Integer>
Integer Saturate(double number) {
  if (std::isnan(number)) return 0;
  if (number >= static_cast<double>(std::numeric_limits<Integer>::max())) return std::numeric_limits<Integer>::max();
  if (number <= static_cast<double>(std::numeric_limits<Integer>::min())) return std::numeric_limits<Integer>::min();
  return static_cast<Integer>(number);
}

MaybeValue DecimalOrNothing(std::optional<Int128> unscaled) {
  return unscaled ? MaybeValue(Value::Decimal(*unscaled)) : std::nullopt;
}

MaybeValue ExactToInterval(Int128 unscaled, int scale, const DataType& to) {
  Int128 amount = 0;
  if (__builtin_mul_overflow(unscaled, IntervalUnitSize(to.last_unit()), &amount)) return std::nullopt;
  amount = DivideRounded(amount, PowerOfTen(scale));
  if (!FitsIntegral(amount, to.Is(TypeId::kYearMonthInterval) ? TypeId::kInt : TypeId::kLong)) return std::nullopt;
  return Value(static_cast<int64_t>(amount));
}

Value ExactToTimestamp(Int128 unscaled, int scale, const DataType& from) {
  if (scale > kMicrosScale) return Value(static_cast<int64_t>(unscaled / PowerOfTen(scale - kMicrosScale)));
  const auto micros = static_cast<Int128>(static_cast<UInt128>(unscaled) * PowerOfTen(kMicrosScale - scale));
  if (!from.IsIntegral()) return Value(static_cast<int64_t>(micros));
  using Limits = std::numeric_limits<int64_t>;
  return Value(static_cast<int64_t>(std::clamp<Int128>(micros, Limits::min(), Limits::max())));
}

Value IntegralToBinary(Int128 number, const DataType& from) {
  std::string bytes;
  for (int index = (1 << (static_cast<int>(from.id()) - static_cast<int>(TypeId::kByte))) - 1; index >= 0; --index) {
    bytes += static_cast<char>(number >> (8 * index));
  }
  return Value(std::move(bytes));
}

MaybeValue CastExact(Int128 unscaled, int scale, const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.IsIntegral()) {
    const Int128 whole = scale == 0 ? unscaled : unscaled / PowerOfTen(scale);
    const bool wraps = conversion.mode == CastMode::kLegacy && conversion.from.IsNumeric();
    return wraps || FitsIntegral(whole, to.id()) ? MaybeValue(WrapIntegral(whole, to.id())) : std::nullopt;
  }
  if (to.IsInterval()) return ExactToInterval(unscaled, scale, to);
  switch (to.id()) {
    case TypeId::kBoolean:
      return Value(unscaled != 0);
    case TypeId::kDecimal:
      return DecimalOrNothing(Rescale(unscaled, scale, to.precision(), to.scale()));
    case TypeId::kFloat:
      return Value(double{*ParseFloat(FormatDecimal(unscaled, scale))});
    case TypeId::kDouble:
      return Value(DecimalToDouble(unscaled, scale));
    case TypeId::kTimestamp:
      return ExactToTimestamp(unscaled, scale, conversion.from);
    default:
      return IntegralToBinary(unscaled, conversion.from);
  }
}

MaybeValue FloatingToIntegral(double number, TypeId to, CastMode mode) {
  const int64_t whole = to == TypeId::kLong ? Saturate<int64_t>(number) : Saturate<int32_t>(number);
  if (mode == CastMode::kLegacy) return Value(WrapIntegral(whole, to));
  const bool fits = std::trunc(number) == static_cast<double>(whole) && FitsIntegral(whole, to);
  return fits ? MaybeValue(whole) : std::nullopt;
}

MaybeValue CastFloating(double number, const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.IsIntegral()) return FloatingToIntegral(number, to.id(), conversion.mode);
  switch (to.id()) {
    case TypeId::kBoolean:
      return Value(number != 0);
    case TypeId::kDecimal:
      if (!std::isfinite(number)) return Value();
      return DecimalOrNothing(DoubleToDecimal(number, to.precision(), to.scale()));
    case TypeId::kFloat:
      return Value(double{static_cast<float>(number)});
    case TypeId::kTimestamp:
      if (!std::isfinite(number)) return std::nullopt;
      return FloatingToIntegral(number * kMicrosPerSecond, TypeId::kLong, conversion.mode);
    default:
      return Value(number);
  }
}

MaybeValue CastDatetime(int64_t amount, const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.IsDatetime()) {
    int64_t local = conversion.from.Is(TypeId::kTimestamp) ? conversion.zone.ToLocal(amount) : amount;
    if (conversion.from.Is(TypeId::kDate) && __builtin_mul_overflow(amount, kMicrosPerDay, &local)) return std::nullopt;
    if (to.Is(TypeId::kDate)) return Value(FloorDivide(local, kMicrosPerDay));
    return Value(to.Is(TypeId::kTimestamp) ? conversion.zone.ToInstant(local) : local);
  }
  if (conversion.from.Is(TypeId::kDate)) return Value();
  if (to.IsIntegral()) return CastExact(FloorDivide(amount, kMicrosPerSecond), 0, conversion);
  if (to.Is(TypeId::kDecimal)) return CastExact(amount, kMicrosScale, conversion);
  return CastFloating(static_cast<double>(amount) / kMicrosPerSecond, conversion);
}

MaybeValue CastInterval(int64_t amount, const Conversion& conversion) {
  const DataType& to = conversion.to;
  if (to.IsInterval()) {
    return Value(to.last_unit() == IntervalUnit::kSecond ? amount
                                                         : amount - (amount % IntervalUnitSize(to.last_unit())));
  }
  const IntervalUnit unit = conversion.from.last_unit();
  if (unit == IntervalUnit::kSecond) return CastExact(amount, kMicrosScale, conversion);
  return CastExact(amount / IntervalUnitSize(unit), 0, conversion);
}

Value CastNested(const Value& value, const Conversion& conversion) {
  const auto cast = [&](const Value& item, size_t field) {
    return CastValue(item, {conversion.from.fields()[field].type, conversion.to.fields()[field].type, conversion.mode,
                            conversion.zone});
  };
  Value::Items items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    if (conversion.to.Is(TypeId::kMap)) {
      Value key = cast(item.items()[0], 0);
      if (key.is_null()) return {};
      items.emplace_back(Value::Items{std::move(key), cast(item.items()[1], 1)});
    } else {
      items.push_back(cast(item, conversion.to.Is(TypeId::kArray) ? 0 : items.size()));
    }
  }
  return Value(std::move(items));
}

/// Spark keeps bad bytes in a string, which DuckDB cannot. Replacing them would make different values equal.
Value RequireUtf8Bytes(const Value& bytes) {
  if (ToValidUtf8(bytes.text()) == bytes.text()) return bytes;
  throw Error({.code = ErrorCode::kUnsupported,
               .message = "casting a BINARY value that is not UTF-8 to STRING is not supported",
               .hint = "Use hex() or base64(), decode() with its character set, or make_valid_utf8() to replace the "
                       "bad bytes."});
}

MaybeValue TryCastValue(const Value& value, const Conversion& conversion) {
  const DataType& from = conversion.from;
  if (from.Is(TypeId::kBinary)) return RequireUtf8Bytes(value);
  if (conversion.to.Is(TypeId::kString)) {
    const auto small = conversion.mode == CastMode::kLegacy ? SmallDecimals::kWithExponent : SmallDecimals::kPlain;
    return Value(FormatValue(value, from, conversion.zone, small));
  }
  if (from.IsIntegral()) return CastExact(value.integer(), 0, conversion);
  if (from.Is(TypeId::kDecimal)) return CastExact(value.unscaled(), from.scale(), conversion);
  if (from.IsFloating()) return CastFloating(value.floating(), conversion);
  if (from.IsDatetime()) return CastDatetime(value.integer(), conversion);
  if (from.IsInterval()) return CastInterval(value.integer(), conversion);
  if (from.IsNested()) return CastNested(value, conversion);
  const int bit = value.boolean() ? 1 : 0;
  return conversion.to.Is(TypeId::kTimestamp) ? Value(bit) : CastExact(bit, 0, conversion);
}

/// Without ANSI mode, an integer's text may have a fraction, which is dropped.
MaybeValue ParseIntegralWithFraction(std::string_view text, const DataType& to) {
  text = Trim(text);
  const size_t point = text.find('.');
  if (point == std::string_view::npos) return std::nullopt;
  std::string_view fraction = text.substr(point + 1);
  ConsumeDigits(fraction);
  const std::string_view whole = text.substr(0, point);
  if (!fraction.empty() || whole != Trim(whole)) return std::nullopt;
  return whole.empty() || whole == "-" || whole == "+" ? Value(0) : ParseValue(whole, to);
}

/// Java's BigDecimal reads the digits of any script.
std::string WithAsciiDigits(std::string_view text) {
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  std::string digits;
  for (int index = 0; index < units.length(); ++index) {
    const int digit = u_charDigitValue(units[index]);
    AppendUtf8(digits, digit >= 0 ? U'0' + digit : units[index]);
  }
  return digits;
}

/// Whether a failed cast throws instead of giving NULL. Casts of intervals throw even outside ANSI mode.
bool Raises(const Conversion& conversion) {
  if (conversion.to.Is(TypeId::kCalendarInterval)) return false;
  const bool has_interval = conversion.from.IsInterval() || conversion.to.IsInterval();
  return conversion.mode == CastMode::kAnsi || (conversion.mode == CastMode::kLegacy && has_interval);
}

[[noreturn]] void ThrowFailedCast(ErrorCode code, const std::string& shown, const Conversion& conversion) {
  throw Error({.code = code,
               .message = fmt::format("the {} value {} {} {}", conversion.from.ToSql(), shown,
                                      code == ErrorCode::kCastInvalidInput ? "is not a valid" : "does not fit in",
                                      conversion.to.ToSql()),
               .hint = "TRY_CAST gives NULL for such values."});
}

}  // namespace

bool CanCast(const DataType& from, const DataType& to, CastMode mode) {
  if (from == to || from.Is(TypeId::kNull)) return true;
  if (to.Is(TypeId::kString)) return true;
  if (from.Is(TypeId::kVariant)) return CanHoldVariant(to);
  // An object has no order of fields, so Spark leaves structs and maps to `to_variant_object`.
  if (to.Is(TypeId::kVariant))
    return from.Is(TypeId::kArray) ? CanCast(from.element(), to, mode) : !from.IsNested() && CanHoldVariant(from);
  if (from.IsNested() || to.IsNested()) {
    return from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), [&](const Field& a, const Field& b) {
             return CanCast(a.type, b.type, mode);
           });
  }
  return CanCastFlat(from, to) || (mode == CastMode::kLegacy && IsLegacyOnlyCast(from, to));
}

Value CastValue(const Value& value, const Conversion& conversion) {
  if (value.is_null() || conversion.from == conversion.to) return value;
  if (conversion.to.Is(TypeId::kVariant)) return Value(EncodeVariant(VariantOfValue(value, conversion.from)));
  if (conversion.from.Is(TypeId::kVariant))
    return CastVariant(VariantView(value.text()).ToTree(), conversion.to, conversion.mode, conversion.zone);
  if (conversion.from.Is(TypeId::kString)) return CastText(value.text(), conversion);
  if (MaybeValue result = TryCastValue(value, conversion)) return std::move(*result);
  if (!Raises(conversion)) return {};
  ErrorCode code = conversion.to.Is(TypeId::kDecimal) ? ErrorCode::kNumericOutOfRange : ErrorCode::kCastOverflow;
  if (conversion.from.IsFloating() && conversion.to.IsTimestamp() && !std::isfinite(value.floating())) {
    code = ErrorCode::kCastInvalidInput;
  }
  ThrowFailedCast(code, FormatValue(value, conversion.from, conversion.zone), conversion);
}

Value CastText(std::string_view text, const Conversion& conversion) {
  MaybeValue result = ParseValue(text, conversion.to, conversion.zone);
  if (!result && conversion.mode == CastMode::kLegacy && conversion.to.IsIntegral()) {
    result = ParseIntegralWithFraction(text, conversion.to);
  }
  if (!result && conversion.to.Is(TypeId::kDecimal) && !IsAscii(text)) {
    result = ParseValue(WithAsciiDigits(text), conversion.to);
  }
  if (result) return std::move(*result);
  if (!Raises(conversion)) return {};
  const bool is_too_large = conversion.to.Is(TypeId::kDecimal) && ParseDecimal(text, DataType::kMaxPrecision, 0);
  ThrowFailedCast(is_too_large ? ErrorCode::kNumericOutOfRange : ErrorCode::kCastInvalidInput, QuoteString(text),
                  conversion);
}

int64_t WrapIntegral(Int128 number, TypeId type) {
  if (type == TypeId::kInt) return static_cast<int32_t>(number);
  if (type == TypeId::kShort) return static_cast<int16_t>(number);
  return type == TypeId::kByte ? static_cast<int8_t>(number) : static_cast<int64_t>(number);
}

std::optional<Int128> DoubleToDecimal(double number, int precision, int scale) {
  return ParseDecimal(FormatDouble(number), precision, scale);
}

}  // namespace mlv
