#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/calendar.h"
#include "base/datetime_pattern.h"
#include "base/error.h"
#include "base/scanning.h"

namespace mlv {
namespace {

/// The values that have been read, by their pattern letters. A field that has names counts from 1.
class ParsedFields {
 public:
  /// False when the field already has another value.
  bool Set(char letter, int64_t value) {
    std::optional<int64_t>& field = values_.at(kLetters.find(letter));
    if (field && *field != value) return false;
    field = value;
    return true;
  }

  bool Has(char letter) const { return values_.at(kLetters.find(letter)).has_value(); }
  int64_t Get(char letter, int64_t otherwise = 0) const {
    return values_.at(kLetters.find(letter)).value_or(otherwise);
  }
  bool IsWithin(char letter, int64_t least, int64_t most) const {
    const int64_t value = Get(letter, least);
    return value >= least && value <= most;
  }

 private:
  static constexpr std::string_view kLetters = "uMdHmsSDGyahkK";
  std::array<std::optional<int64_t>, kLetters.size()> values_;
};

std::optional<int64_t> ResolveParsedDays(const ParsedFields& fields) {
  // The range of a timestamp is about this many years.
  constexpr int64_t kMostYears = 290'000;
  if (!fields.IsWithin('u', -kMostYears, kMostYears) || !fields.IsWithin('y', 1, kMostYears) ||
      !fields.IsWithin('M', 1, 12) || !fields.IsWithin('d', 1, 31) || !fields.IsWithin('D', 1, 366)) {
    return std::nullopt;
  }
  int64_t year = fields.Get('u', 1970);
  if (fields.Has('y') && fields.Has('G')) year = fields.Get('G') == 2 ? fields.Get('y') : 1 - fields.Get('y');
  CivilDate date{.year = static_cast<int>(year)};
  if (!fields.Has('D')) {
    date.month = static_cast<int>(fields.Get('M', 1));
    date.day = static_cast<int>(fields.Get('d', 1));
    return IsValid(date) ? std::optional(ToDays(date)) : std::nullopt;
  }
  const int64_t days = ToDays(date) + fields.Get('D') - 1;
  date = ToCivilDate(days);
  const bool agrees =
      date.year == year && date.month == fields.Get('M', date.month) && date.day == fields.Get('d', date.day);
  return agrees ? std::optional(days) : std::nullopt;
}

std::optional<int64_t> ResolveParsedTime(ParsedFields fields) {
  if (!fields.IsWithin('H', 0, 23) || !fields.IsWithin('k', 1, 24) || !fields.IsWithin('K', 0, 11) ||
      !fields.IsWithin('h', 1, 12) || !fields.IsWithin('m', 0, 59) || !fields.IsWithin('s', 0, 59)) {
    return std::nullopt;
  }
  if (fields.Has('k') && !fields.Set('H', fields.Get('k') % 24)) return std::nullopt;
  if (fields.Has('h') && !fields.Set('K', fields.Get('h') % 12)) return std::nullopt;
  const int64_t hour = fields.Get('H', ((fields.Get('a', 1) - 1) * 12) + fields.Get('K'));
  if (!fields.Set('a', (hour / 12) + 1) || !fields.Set('K', hour % 12)) return std::nullopt;
  return (hour * kMicrosPerHour) + (fields.Get('m') * kMicrosPerMinute) + (fields.Get('s') * kMicrosPerSecond) +
         fields.Get('S');
}

/// Java maps an abbreviation to a region, whose rules then decide on daylight saving time. For abbreviations other than
/// these, the region depends on the version of Java.
TimeZone ZoneOfAbbreviation(std::string_view name) {
  const std::string upper = ToUpper(name);
  if (upper == "EST" || upper == "EDT") return TimeZone::Get("America/New_York");
  if (upper == "CST" || upper == "CDT") return TimeZone::Get("America/Chicago");
  if (upper == "MST" || upper == "MDT") return TimeZone::Get("America/Denver");
  if (upper == "PST" || upper == "PDT") return TimeZone::Get("America/Los_Angeles");
  ThrowUnsupported("reading the time zone name " + QuoteString(name));
}

/// Matches text against a pattern. An optional section is tried on a copy of the reader, which is kept on success.
class PatternReader {
 public:
  explicit PatternReader(std::string_view text) : rest_(text) {}

  bool Read(const DatetimePattern& pattern) {
    return std::ranges::all_of(pattern, [this](const PatternElement& element) { return ReadElement(element); });
  }

  std::optional<ParsedDatetime> Finish() const {
    const std::optional<int64_t> days = ResolveParsedDays(fields_);
    const std::optional<int64_t> time = ResolveParsedTime(fields_);
    if (!rest_.empty() || !days || !time) return std::nullopt;
    return ParsedDatetime{.local = (*days * kMicrosPerDay) + *time, .zone = zone_};
  }

 private:
  bool ReadElement(const PatternElement& element) {
    using enum PatternElement::Kind;
    switch (element.kind) {
      case kLiteral:
        return AcceptText(element.text);
      case kNumber:
        return ReadNumber(element);
      case kName:
        return ReadName(element);
      case kFraction:
        return ReadFraction(element.count);
      case kOffset:
        return ReadOffset(element);
      case kGmtOffset:
        return ReadGmtOffset(element.count == 4);
      case kZone:
        return ReadZone(element.letter == 'z');
      case kOptional:
        if (PatternReader attempt = *this; attempt.Read(element.optional)) *this = attempt;
        break;
    }
    return true;
  }

  bool AcceptText(std::string_view text) {
    const auto lower = [](unsigned char character) { return std::tolower(character); };
    if (!std::ranges::equal(rest_.substr(0, text.size()), text, {}, lower, lower)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool ReadNumber(const PatternElement& element) {
    // A year of four or more letters has a plus exactly when it has more digits than letters.
    const bool marks_excess = element.count >= 4;
    const bool is_positive = marks_excess && ConsumePrefix(rest_, "+");
    const bool is_negative = !is_positive && element.most_digits > 3 && ConsumePrefix(rest_, "-");
    std::string_view ahead = rest_;
    const auto available = static_cast<int>(ConsumeDigits(ahead).size());
    const int width = std::clamp(available - element.reserved_digits, element.count, element.most_digits);
    const std::optional<int64_t> number = ConsumeNumber(rest_, static_cast<size_t>(width), static_cast<size_t>(width));
    if (!number) return false;
    if (is_negative) return *number != 0 && fields_.Set(element.letter, -*number);
    if (marks_excess && is_positive != (width > element.count)) return false;
    const bool is_short_year = element.count == 2 && (element.letter == 'u' || element.letter == 'y');
    return fields_.Set(element.letter, is_short_year ? 2000 + *number : *number);
  }

  bool ReadName(const PatternElement& element) {
    const auto found = std::ranges::find_if(element.names, [this](std::string_view name) { return AcceptText(name); });
    return found != element.names.end() && fields_.Set(element.letter, found - element.names.begin() + 1);
  }

  bool ReadFraction(int most_digits) {
    std::string_view digits = ConsumeDigits(rest_, static_cast<size_t>(most_digits));
    return !digits.empty() && fields_.Set('S', ConsumeMicros(digits));
  }

  /// Reads the minutes or seconds of an offset. Consumes nothing if they are absent.
  std::optional<int64_t> AcceptOffsetPart(bool has_colon) {
    std::string_view ahead = rest_;
    if (has_colon && !ConsumePrefix(ahead, ":")) return std::nullopt;
    const std::optional<int64_t> amount = ConsumeNumber(ahead, 2, 2);
    if (amount) rest_ = ahead;
    return amount;
  }

  struct OffsetLayout {
    size_t fewest_hour_digits = 2;
    bool has_colons = true;
    bool needs_minutes = true;
    bool takes_seconds = true;
  };

  bool ReadSignedOffset(OffsetLayout layout) {
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return false;
    const char sign = ConsumeSign(rest_) ? '-' : '+';
    const std::optional<int64_t> hours = ConsumeNumber(rest_, layout.fewest_hour_digits, 2);
    const std::optional<int64_t> minutes = AcceptOffsetPart(layout.has_colons);
    if (!hours || (layout.needs_minutes && !minutes)) return false;
    const int64_t seconds = layout.takes_seconds ? AcceptOffsetPart(layout.has_colons).value_or(0) : 0;
    zone_ = TimeZone::Find(fmt::format("{}{}:{}:{}", sign, *hours, minutes.value_or(0), seconds));
    return zone_.has_value();
  }

  bool ReadOffset(const PatternElement& element) {
    zone_ = TimeZone();
    return AcceptText(element.text) || ReadSignedOffset({.has_colons = element.count == 3 || element.count == 5,
                                                         .needs_minutes = element.count > 1,
                                                         .takes_seconds = element.count >= 4});
  }

  bool ReadGmtOffset(bool is_full) {
    if (!AcceptText("GMT")) return false;
    zone_ = TimeZone();
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return true;
    return ReadSignedOffset({.fewest_hour_digits = is_full ? 2U : 1U, .needs_minutes = is_full});
  }

  bool ReadZone(bool takes_names) {
    if (AcceptText("UTC") || AcceptText("GMT") || AcceptText("UT")) {
      zone_ = TimeZone();
      if (PatternReader attempt = *this; attempt.ReadSignedOffset({})) *this = attempt;
      return true;
    }
    if (rest_.starts_with('+') || rest_.starts_with('-')) return ReadSignedOffset({});
    const auto* end = std::ranges::find_if(rest_, [](unsigned char character) {
      return std::isalnum(character) == 0 &&
             std::string_view("/_+-").find(static_cast<char>(character)) == std::string_view::npos;
    });
    const std::string_view id(rest_.begin(), end);
    rest_.remove_prefix(id.size());
    const bool is_abbreviation = id.size() > 1 && id.find('/') == std::string_view::npos;
    if (is_abbreviation && takes_names) {
      zone_ = ZoneOfAbbreviation(id);
      return true;
    }
    zone_ = TimeZone::Find(id);
    // Java has ids such as CET, but none such as PST.
    return zone_.has_value() && (id.size() != 3 || id.ends_with("ET"));
  }

  std::string_view rest_;
  ParsedFields fields_;
  std::optional<TimeZone> zone_;
};

}  // namespace

std::optional<ParsedDatetime> ParseWithPattern(const DatetimePattern& pattern, std::string_view text) {
  PatternReader reader(text);
  return reader.Read(pattern) ? reader.Finish() : std::nullopt;
}

}  // namespace mlv
