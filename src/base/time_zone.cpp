#include "base/time_zone.h"

#include <unicode/basictz.h>
#include <unicode/timezone.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/scanning.h"
#include "base/text.h"

namespace mlv {

struct TimeZone::Rules {
  std::unique_ptr<icu::BasicTimeZone> zone;
};

namespace {

/// Parses "+1", "+01", "+0130", "+1:30" or "+01:30:15", or the same with a minus, to microseconds.
std::optional<int64_t> ParseOffset(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const bool negative = ConsumeSign(text);
  const bool has_colons = text.find(':') != std::string_view::npos;
  const std::optional<int64_t> hours = ConsumeNumber(text, 1, 2);
  if (!hours) return std::nullopt;
  int64_t offset = *hours * kMicrosPerHour;
  for (const int64_t unit : {kMicrosPerMinute, kMicrosPerSecond}) {
    if (text.empty()) break;
    if (has_colons && !ConsumePrefix(text, ":")) return std::nullopt;
    const std::optional<int64_t> amount = ConsumeNumber(text, has_colons ? 1 : 2, 2);
    if (!amount || *amount > 59) return std::nullopt;
    offset += *amount * unit;
  }
  if (!text.empty() || offset > 18 * kMicrosPerHour) return std::nullopt;
  return negative ? -offset : offset;
}

std::optional<int64_t> FindFixedOffset(std::string_view name) {
  if (name == "Z" || name == "Etc/UTC") return 0;
  // Java reads these three as offsets; the time zone database makes them regions with a history.
  if (name == "EST") return -5 * kMicrosPerHour;
  if (name == "MST") return -7 * kMicrosPerHour;
  if (name == "HST") return -10 * kMicrosPerHour;
  const bool has_prefix = ConsumePrefix(name, "UTC") || ConsumePrefix(name, "GMT") || ConsumePrefix(name, "UT");
  return has_prefix && name.empty() ? 0 : ParseOffset(name);
}

std::unique_ptr<icu::BasicTimeZone> LoadRegion(std::string_view name) {
  const auto id = icu::UnicodeString::fromUTF8(std::string(name));
  icu::UnicodeString canonical;
  UBool is_region = 0;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(id, canonical, is_region, status);
  if (status > U_ZERO_ERROR || is_region == 0) return nullptr;
  return std::unique_ptr<icu::BasicTimeZone>(dynamic_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(id)));
}

UDate ToIcuTime(int64_t micros) { return static_cast<UDate>(FloorDivide(micros, kMicrosPerMilli)); }

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone zone;
  if (const std::optional<int64_t> offset = FindFixedOffset(name)) {
    zone.offset_micros_ = *offset;
    return zone;
  }
  static std::mutex mutex;
  static std::map<std::string, Rules, std::less<>> regions;
  const std::scoped_lock lock(mutex);
  auto found = regions.find(name);
  if (found == regions.end()) {
    std::unique_ptr<icu::BasicTimeZone> region = LoadRegion(name);
    if (!region) return std::nullopt;
    found = regions.emplace(name, Rules{std::move(region)}).first;
  }
  zone.rules_ = &found->second;
  return zone;
}

TimeZone TimeZone::Get(std::string_view name) {
  if (const std::optional<TimeZone> zone = Find(name)) return *zone;
  throw Error({.code = ErrorCode::kInvalidTimeZone,
               .message = QuoteString(name) + " is not a time zone",
               .hint = "Use a region such as 'Europe/Paris', or an offset such as '+01:00'."});
}

TimeZone TimeZone::GetAny(std::string_view name) {
  if (const std::optional<TimeZone> zone = Find(name)) return *zone;
  icu::UnicodeString region;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(std::string(name)), nullptr, region, status);
  std::string text;
  return Get(region.toUTF8String(text).empty() ? name : text);
}

int64_t TimeZone::ToLocal(int64_t instant) const {
  if (rules_ == nullptr) return instant + offset_micros_;
  int32_t standard = 0;
  int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffset(ToIcuTime(instant), /*local=*/0, standard, daylight, status);
  return instant + ((standard + daylight) * kMicrosPerMilli);
}

int64_t TimeZone::ToInstant(int64_t local) const {
  if (rules_ == nullptr) return local - offset_micros_;
  int32_t standard = 0;
  int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffsetFromLocal(ToIcuTime(local), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, standard, daylight,
                                   status);
  return local - ((standard + daylight) * kMicrosPerMilli);
}

}  // namespace mlv
