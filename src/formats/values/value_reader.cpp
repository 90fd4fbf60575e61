#include "formats/values/value_reader.h"

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/value_text.h"
#include "formats/values/number_text.h"

namespace mlv::formats {
namespace {

Scalar WideScalar(Int128 number) { return {.kind = Scalar::Kind::kWide, .wide = number}; }
Scalar FloatingScalar(double number) { return {.kind = Scalar::Kind::kFloating, .floating = number}; }

Scalar ReadFloating(const NumberText& number, const DataType& type) {
  const std::string text = number.ToPlainText();
  const double value = type.Is(TypeId::kFloat) ? ParseFloat(text).value_or(NAN) : ParseDouble(text).value_or(NAN);
  const bool vanishes = value == 0 && (number.whole_digits > 0 || number.NeededScale() > 0);
  return std::isfinite(value) && !vanishes ? FloatingScalar(value) : Scalar();
}

Scalar ReadNumeric(std::string_view text, const DataType& type, const Spelling& spelling) {
  const std::optional<NumberText> number = ScanNumber(text, spelling.decimal_mark);
  if (!number) {
    const std::optional<double> special = type.IsFloating() ? ScanSpecialNumber(text) : std::nullopt;
    return special ? FloatingScalar(*special) : Scalar();
  }
  if ((number->is_code && !spelling.is_declared) || (number->group_mark != '\0' && !spelling.allows_groups)) return {};
  if (spelling.checks_digits && !number->KeepsDigitsAs(type.id())) return {};
  if (type.IsFloating()) return ReadFloating(*number, type);
  const bool is_integral = type.IsIntegral();
  const auto unscaled =
      is_integral ? number->ToUnscaled(DataType::kMaxPrecision, 0) : number->ToUnscaled(type.precision(), type.scale());
  return unscaled && (!is_integral || FitsIntegral(*unscaled, type.id())) ? WideScalar(*unscaled) : Scalar();
}

Scalar ReadDatetime(std::string_view text, const DataType& type, const Spelling& spelling, const DateReader& dates) {
  const std::optional<DateText> date = dates.Read(text, spelling.date_order);
  if (!date || (date->is_cut && !spelling.is_declared)) return {};
  if (type.Is(TypeId::kTimestamp)) return WideScalar(dates.ToInstant(*date));
  if (date->offset) return {};
  if (type.Is(TypeId::kTimestampNtz)) return WideScalar(date->local);
  return date->local % kMicrosPerDay == 0 ? WideScalar(date->local / kMicrosPerDay) : Scalar();
}

}  // namespace

Scalar ReadScalar(std::string_view text, const DataType& type, const Spelling& spelling, const DateReader& dates) {
  text = TrimBlanks(text);
  if (text.empty()) return {.kind = Scalar::Kind::kNull};
  if (type.IsNumeric()) return ReadNumeric(text, type, spelling);
  if (type.IsDatetime()) return ReadDatetime(text, type, spelling, dates);
  if (!type.Is(TypeId::kBoolean)) return {};
  const bool is_lenient = spelling.is_declared || text == "0" || text == "1";
  const std::optional<bool> truth = is_lenient ? ParseBoolean(text) : ScanBoolean(text);
  return truth ? WideScalar(*truth ? 1 : 0) : Scalar();
}

std::optional<bool> ScanBoolean(std::string_view text) {
  const auto is_word = [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](char byte) { return byte | 0x20; });
  };
  if (is_word("true")) return true;
  return is_word("false") ? std::optional(false) : std::nullopt;
}

}  // namespace mlv::formats
