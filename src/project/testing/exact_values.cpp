#include "project/testing/exact_values.h"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include "base/calendar.h"
#include "base/cast.h"
#include "base/datetime_text.h"

namespace mlv::project::testing {
namespace {

std::optional<Value> TryCast(const Value& value, const DataType& from, const DataType& to, TimeZone zone) {
  Value result = CastValue(value, {from, to, CastMode::kTry, zone});
  return result.is_null() ? std::nullopt : std::optional(std::move(result));
}

std::optional<Value> ConvertText(const Value& text, const DataType& to, TimeZone zone) {
  if (!to.IsDatetime() && !to.IsFloating()) return std::nullopt;
  std::optional<Value> result = TryCast(text, TypeId::kString, to, zone);
  if (!result || (to.IsFloating() && std::isfinite(result->floating()))) return std::nullopt;
  // A cast to DATE ignores whatever follows the day.
  if (to.Is(TypeId::kDate) && ParseTimestampNtz(text.text()) != result->integer() * kMicrosPerDay) return std::nullopt;
  return result;
}

std::optional<Value> ConvertScalar(const Value& value, const DataType& from, const DataType& to, TimeZone zone) {
  if (from.Is(TypeId::kString)) return ConvertText(value, to, zone);
  const bool are_alike = (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime()) ||
                         (from.IsInterval() && from.Is(to.id()));
  std::optional<Value> result = are_alike ? TryCast(value, from, to, zone) : std::nullopt;
  // Binary floating point cannot hold 0.1, so a fraction stands for the nearest value.
  if (!result || (to.IsFloating() && !from.IsIntegral())) return result;
  return TryCast(*result, to, from, zone) == value ? result : std::nullopt;
}

/// Matches fields by name, or by position if they have default names, as in `struct(1, 'a')`.
std::optional<Value> ConvertFields(const Value::Items& items, const Schema& from, const Schema& to, TimeZone zone) {
  if (from.size() != to.size()) return std::nullopt;
  Value::Items converted(to.size());
  std::set<size_t> filled;
  for (size_t index = 0; index < from.size(); ++index) {
    std::optional<size_t> place = FindField(to, from[index].name);
    if (!place && from[index].name == fmt::format("col{}", index + 1)) place = index;
    if (!place || !filled.insert(*place).second) return std::nullopt;
    std::optional<Value> item = ConvertExactly(items[index], from[index].type, to[*place].type, zone);
    if (!item) return std::nullopt;
    converted[*place] = std::move(*item);
  }
  return Value(std::move(converted));
}

}  // namespace

std::optional<Value> ConvertExactly(const Value& value, const DataType& from, const DataType& to, TimeZone zone) {
  if (value.is_null() || (from == to && !from.IsNested())) return value;
  if (!from.IsNested()) return ConvertScalar(value, from, to, zone);
  if (!from.Is(to.id())) return std::nullopt;
  if (from.Is(TypeId::kStruct)) return ConvertFields(value.items(), from.fields(), to.fields(), zone);
  Value::Items converted;
  for (const Value& item : value.items()) {
    std::optional<Value> result = from.Is(TypeId::kMap) ? ConvertFields(item.items(), from.fields(), to.fields(), zone)
                                                        : ConvertExactly(item, from.element(), to.element(), zone);
    if (!result) return std::nullopt;
    converted.push_back(std::move(*result));
  }
  return Value(std::move(converted));
}

}  // namespace mlv::project::testing
