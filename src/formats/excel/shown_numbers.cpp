#include "formats/excel/shown_numbers.h"

#include <fmt/format.h>

#include <cmath>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/text.h"

namespace mlv::formats {

std::string BuiltInFormat(int id) {
  const auto is_among = [id](int first, int last) { return id >= first && id <= last; };
  if (id == 22) return "d h";
  if (id == 46) return "[h]";
  if (is_among(18, 21) || is_among(32, 33) || is_among(45, 47)) return "h";
  return is_among(14, 17) || is_among(27, 36) || is_among(50, 58) ? "d" : "";
}

std::string WithoutLiterals(std::string_view format) {
  const std::string text = ToLower(format);
  std::string plain;
  for (size_t index = 0; index < text.size() && text[index] != ';'; ++index) {
    const char character = text[index];
    if (character == '"' || character == '[') {
      const size_t end = std::min(text.find(character == '"' ? '"' : ']', index + 1), text.size());
      // [h] counts hours beyond a day.
      if (character == '[' && text.find_first_not_of("hms", index + 1) == end) plain += "[h]";
      index = end;
    } else if (character == '\\' || character == '_' || character == '*') {
      ++index;
    } else {
      plain += character;
    }
  }
  return plain == "general" ? "" : plain;
}

std::optional<std::string> ShownTime(double days, std::string_view format, bool counts_from_1904) {
  constexpr double kDaysTo10000 = 2'958'466;
  constexpr double kDaysOfFirstYear = 367;
  const bool has_time = format.find_first_of("hs") != std::string_view::npos;
  const bool has_date = format.find_first_of(has_time ? "dy" : "dym") != std::string_view::npos;
  if ((!has_time && !has_date) || !(days >= 0 && days < kDaysTo10000)) return std::nullopt;
  // The fraction of a day is only exact to about a microsecond.
  const int64_t millis = std::llround(days * 86'400'000);
  // A sum of hours may exceed a day, but a year or more is a date whose format hides the day, unless it counts hours.
  if (!has_date && (days < kDaysOfFirstYear || format.find("[h]") != std::string_view::npos)) {
    const std::string fraction = millis % 1000 == 0 ? "" : fmt::format(".{:03}", millis % 1000);
    return fmt::format("{:02}:{:02}:{:02}{}", millis / 3'600'000, millis / 60'000 % 60, millis / 1000 % 60, fraction);
  }
  // Excel takes 1900 for a leap year, so its days before March of that year are off by one.
  const int64_t days_to_1970 = counts_from_1904 ? 24'107 : 25'569 - static_cast<int64_t>(days < 60);
  const int64_t micros = (millis * 1000) - (days_to_1970 * kMicrosPerDay);
  return has_time || micros % kMicrosPerDay != 0 ? FormatTimestamp(micros) : FormatDate(micros / kMicrosPerDay);
}

std::string ShownNumber(std::string_view stored, double number, std::string_view format) {
  const auto is_integer = [](std::string_view digits) {
    return digits.find_first_not_of("0123456789", digits.starts_with('-') ? 1 : 0) == std::string_view::npos;
  };
  // Other programs write integers with more digits than Excel would keep.
  const std::string text = is_integer(stored) ? std::string(stored) : fmt::format("{:.15g}", number);
  const bool is_padded = format.find_first_not_of('0') == std::string_view::npos && number >= 0 && is_integer(text);
  return fmt::format("{:0>{}}", text, is_padded ? format.size() : 0);
}

}  // namespace mlv::formats
