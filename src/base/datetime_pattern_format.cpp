#include <fmt/format.h>

#include <cstdlib>

#include "base/calendar.h"
#include "base/datetime_pattern.h"
#include "base/decimal.h"
#include "base/error.h"

namespace mlv {
namespace {

class PatternWriter {
 public:
  PatternWriter(int64_t instant, TimeZone zone)
      : local_(zone.ToLocal(instant)),
        days_(FloorDivide(local_, kMicrosPerDay)),
        offset_(local_ - instant),
        date_(ToCivilDate(days_)),
        time_(ToTimeOfDay(local_)),
        is_utc_(zone.is_utc()) {}

  void Write(const DatetimePattern& pattern) {
    for (const PatternElement& element : pattern) WriteElement(element);
  }

  std::string Take() { return std::move(text_); }

 private:
  void WriteElement(const PatternElement& element) {
    using enum PatternElement::Kind;
    switch (element.kind) {
      case kLiteral:
        text_ += element.text;
        break;
      case kNumber:
        WriteNumber(element);
        break;
      case kName:
        text_ += element.names[static_cast<size_t>(FieldValue(element.letter) - 1)];
        break;
      case kFraction:
        WriteDigits(time_.micros * int64_t{1000} / static_cast<int64_t>(PowerOfTen(9 - element.count)), element.count);
        break;
      case kOffset:
        WriteOffset(element);
        break;
      case kGmtOffset:
        WriteGmtOffset(element.count == 4);
        break;
      case kZone:
        if (!is_utc_) ThrowUnsupported("writing z or VV of a datetime pattern in a time zone other than UTC");
        text_ += "UTC";
        break;
      case kOptional:
        Write(element.optional);
        break;
    }
  }

  /// Returns the value of the field that a pattern letter stands for. Fields with names, such as AM/PM, count from 1.
  int64_t FieldValue(char letter) const {
    switch (letter) {
      case 'G':
        return date_.year > 0 ? 2 : 1;
      case 'u':
        return date_.year;
      case 'y':
        return date_.year > 0 ? date_.year : 1 - date_.year;
      case 'Q':
        return (date_.month + 2) / 3;
      case 'M':
        return date_.month;
      case 'd':
        return date_.day;
      case 'D':
        return days_ - ToDays({.year = date_.year}) + 1;
      case 'E':
        return FloorModulo(days_ + 3, 7) + 1;
      case 'F':
        return ((date_.day - 1) % 7) + 1;
      case 'a':
        return (time_.hour / 12) + 1;
      case 'H':
        return time_.hour;
      case 'k':
        return ((time_.hour + 23) % 24) + 1;
      case 'K':
        return time_.hour % 12;
      case 'h':
        return ((time_.hour + 11) % 12) + 1;
      case 'm':
        return time_.minute;
      default:
        return time_.second;
    }
  }

  void WriteDigits(int64_t number, int width) {
    const fmt::format_int digits(number);
    for (auto size = static_cast<int>(digits.size()); size < width; ++size) text_ += '0';
    text_.append(digits.data(), digits.size());
  }

  void WriteNumber(const PatternElement& element) {
    const int64_t value = FieldValue(element.letter);
    if (element.most_digits == 2) {
      WriteDigits(std::abs(value) % 100, 2);
      return;
    }
    if (value < 0) text_ += '-';
    if (element.count >= 4 && value >= PowerOfTen(element.count)) text_ += '+';
    WriteDigits(std::abs(value), element.count);
  }

  void WriteOffsetPart(int amount, bool has_colon) {
    if (has_colon) text_ += ':';
    WriteDigits(amount, 2);
  }

  void WriteOffset(const PatternElement& element) {
    const TimeOfDay offset = ToTimeOfDay(std::abs(offset_));
    const bool has_seconds = element.count >= 4 && offset.second != 0;
    if (offset.hour == 0 && offset.minute == 0 && !has_seconds) {
      text_ += element.text;
      return;
    }
    const bool has_colons = element.count == 3 || element.count == 5;
    text_ += offset_ < 0 ? '-' : '+';
    WriteDigits(offset.hour, 2);
    if (element.count > 1 || offset.minute != 0) WriteOffsetPart(offset.minute, has_colons);
    if (has_seconds) WriteOffsetPart(offset.second, has_colons);
  }

  void WriteGmtOffset(bool is_full) {
    text_ += "GMT";
    if (offset_ == 0) return;
    const TimeOfDay offset = ToTimeOfDay(std::abs(offset_));
    text_ += offset_ < 0 ? '-' : '+';
    WriteDigits(offset.hour, is_full ? 2 : 1);
    if (is_full || offset.minute != 0 || offset.second != 0) WriteOffsetPart(offset.minute, /*has_colon=*/true);
    if (offset.second != 0) WriteOffsetPart(offset.second, /*has_colon=*/true);
  }

  int64_t local_;
  int64_t days_;
  int64_t offset_;
  CivilDate date_;
  TimeOfDay time_;
  bool is_utc_;
  std::string text_;
};

}  // namespace

std::string FormatWithPattern(const DatetimePattern& pattern, int64_t instant, TimeZone zone) {
  PatternWriter writer(instant, zone);
  writer.Write(pattern);
  return writer.Take();
}

}  // namespace mlv
