#include "kernels/record_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "kernels/characters.h"

namespace mlv::kernels {

RecordFormat::Options RecordFormat::OptionsAt(const Arguments& arguments, size_t index) {
  const Value given = arguments.size() > index ? arguments.Get(index) : Value(Value::Items());
  Options options;
  for (const Value& entry : given.items()) options[ToLower(entry.items()[0].text())] = entry.items()[1].text();
  return options;
}

RecordFormat::RecordFormat(Options options, TimeZone session_zone, PatternUse use)
    : options_(std::move(options)), zone_(session_zone) {
  if (const std::optional<std::string> zone = Option("timezone")) zone_ = TimeZone::Get(*zone);
  for (const auto& [type, name, standard] :
       {std::tuple(TypeId::kDate, "dateformat", "yyyy-MM-dd"),
        std::tuple(TypeId::kTimestamp, "timestampformat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX"),
        std::tuple(TypeId::kTimestampNtz, "timestampntzformat", "yyyy-MM-dd'T'HH:mm:ss.SSS")}) {
    const std::optional<std::string> pattern = Option(name);
    if (pattern || use == PatternUse::kFormat)
      patterns_[type] = CompileDatetimePattern(pattern.value_or(standard), use);
  }
}

std::optional<std::string> RecordFormat::Option(const std::string& name) const {
  const auto found = options_.find(name);
  return found == options_.end() ? std::nullopt : std::optional(found->second);
}

bool RecordFormat::IsOn(const std::string& name, bool by_default) const {
  return ParseBoolean(Option(name).value_or("")).value_or(by_default);
}

std::optional<Value> RecordFormat::ReadDatetime(std::string_view text, const DataType& type) const {
  // Unlike CAST, this refuses a zone for a TIMESTAMP_NTZ.
  if (const auto pattern = patterns_.find(type.id()); pattern != patterns_.end()) {
    const std::optional<ParsedDatetime> parsed = ParseWithPattern(pattern->second, text);
    if (!parsed) return std::nullopt;
    if (type.Is(TypeId::kDate)) return Value(FloorDivide(parsed->local, kMicrosPerDay));
    if (type.Is(TypeId::kTimestampNtz)) return parsed->zone ? std::nullopt : std::optional(Value(parsed->local));
    return Value(parsed->zone.value_or(zone_).ToInstant(parsed->local));
  }
  // Spark would take the current date, and a view could not know that its rows depend on it.
  if (type.Is(TypeId::kTimestamp) && ParseBareTime(text))
    ThrowUnsupported("reading a time of day without a date as a TIMESTAMP from JSON, CSV or XML text");
  // Text that has a zone means the same in any other.
  if (type.Is(TypeId::kTimestampNtz) && ParseTimestamp(text) == ParseTimestamp(text, TimeZone::Get("+01:00")))
    return std::nullopt;
  return ParseValue(text, type, zone_);
}

std::optional<Value> RecordFormat::Read(std::string_view text, const DataType& type) const {
  if (type.IsDatetime()) return ReadDatetime(text, type);
  // Java's own parsers are stricter than CAST.
  if ((type.IsIntegral() || type.Is(TypeId::kDecimal)) && Trim(text) != text) return std::nullopt;
  if (type.Is(TypeId::kBoolean) && !EqualsIgnoreCase(text, "true") && !EqualsIgnoreCase(text, "false"))
    return std::nullopt;
  constexpr std::string_view kNotFinite[] = {"NaN", "Inf", "-Inf", "Infinity", "+Infinity", "-Infinity"};
  if (type.IsFloating() && std::ranges::none_of(text, IsDigit) && std::ranges::count(kNotFinite, Trim(text)) == 0)
    return std::nullopt;
  if (!type.Is(TypeId::kDecimal)) return ParseValue(text, type, zone_);
  std::string digits(text);
  std::erase(digits, ',');
  return ParseValue(digits, type);
}

std::string RecordFormat::Write(const Value& value, const DataType& type) const {
  if (!type.IsDatetime()) return FormatValue(value, type, zone_, SmallDecimals::kWithExponent);
  return FormatWithPattern(patterns_.at(type.id()), value.integer() * (type.Is(TypeId::kDate) ? kMicrosPerDay : 1),
                           type.Is(TypeId::kTimestamp) ? zone_ : TimeZone());
}

void RecordFormat::ReportMalformed(std::string_view record, const DataType& type) const {
  if (!EqualsIgnoreCase(Option("mode").value_or(""), "FAILFAST")) return;
  throw Error({.code = ErrorCode::kMalformedRecord,
               .message = fmt::format("{} is not a record of the type {}", QuoteString(FirstCharacters(record, 200)),
                                      type.ToSql()),
               .hint = "Without the mode FAILFAST, what does not fit is NULL."});
}

}  // namespace mlv::kernels
