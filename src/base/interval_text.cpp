#include "base/interval_text.h"

#include <fmt/format.h>

#include <array>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"

namespace mlv {
namespace {

IntervalUnit NextUnit(IntervalUnit unit) { return static_cast<IntervalUnit>(static_cast<int>(unit) + 1); }

/// Returns the separator between the field of `unit` and the field before it.
std::string_view SeparatorBefore(IntervalUnit unit) {
  if (unit == IntervalUnit::kMonth) return "-";
  return unit == IntervalUnit::kHour ? " " : ":";
}

/// Returns the units of an interval type, such as "DAY TO SECOND".
std::string SpellUnits(const DataType& type) { return type.ToSql().substr(std::string_view("INTERVAL ").size()); }

std::optional<Int128> ParseIntervalFields(std::string_view text, const DataType& type) {
  const bool negative = ConsumeSign(text);
  Int128 amount = 0;
  for (IntervalUnit unit = type.first_unit(); unit <= type.last_unit(); unit = NextUnit(unit)) {
    const bool is_first = unit == type.first_unit();
    if (!is_first && !ConsumePrefix(text, SeparatorBefore(unit))) return std::nullopt;
    const std::optional<int64_t> count = ConsumeNumber(text, 1, is_first ? 18 : 2);
    if (!count) return std::nullopt;
    const Int128 part = Int128{*count} * IntervalUnitSize(unit);
    if (!is_first && part >= IntervalUnitSize(static_cast<IntervalUnit>(static_cast<int>(unit) - 1))) {
      return std::nullopt;
    }
    amount += part;
  }
  if (type.last_unit() == IntervalUnit::kSecond && ConsumePrefix(text, ".")) amount += ConsumeMicros(text);
  if (!text.empty()) return std::nullopt;
  return negative ? -amount : amount;
}

std::optional<Int128> ParseIntervalLiteral(std::string_view text, const DataType& type) {
  const std::vector<std::string_view> parts = Split(text, '\'');
  if (parts.size() != 3 || Trim(parts[2]) != SpellUnits(type)) return std::nullopt;
  const std::string_view sign = Trim(parts[0]);
  const std::optional<Int128> amount = ParseIntervalFields(parts[1], type);
  if (!amount || (!sign.empty() && sign != "+" && sign != "-")) return std::nullopt;
  return sign == "-" ? -*amount : *amount;
}

}  // namespace

int64_t IntervalUnitSize(IntervalUnit unit) {
  constexpr std::array<int64_t, 6> kSizes = {12, 1, kMicrosPerDay, kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond};
  return kSizes.at(static_cast<size_t>(unit));
}

std::string FormatInterval(int64_t amount, const DataType& type) {
  std::string fields = amount < 0 ? "-" : "";
  Int128 rest = Absolute(amount);
  for (IntervalUnit unit = type.first_unit(); unit <= type.last_unit(); unit = NextUnit(unit)) {
    if (unit != type.first_unit()) fields += SeparatorBefore(unit);
    fields += fmt::format("{:0{}}", rest / IntervalUnitSize(unit), unit >= IntervalUnit::kHour ? 2 : 1);
    rest %= IntervalUnitSize(unit);
  }
  if (type.last_unit() == IntervalUnit::kSecond && rest != 0) {
    fields += fmt::format(".{:06}", rest);
    fields.erase(fields.find_last_not_of('0') + 1);
  }
  return fmt::format("INTERVAL '{}' {}", fields, SpellUnits(type));
}

std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type) {
  const std::string upper = ToUpper(Trim(text));
  text = upper;
  const std::optional<Int128> amount =
      ConsumePrefix(text, "INTERVAL") ? ParseIntervalLiteral(text, type) : ParseIntervalFields(text, type);
  const TypeId storage = type.Is(TypeId::kYearMonthInterval) ? TypeId::kInt : TypeId::kLong;
  if (!amount || !FitsIntegral(*amount, storage)) return std::nullopt;
  return static_cast<int64_t>(*amount);
}

}  // namespace mlv
