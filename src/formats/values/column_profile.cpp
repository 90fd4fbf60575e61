#include "formats/values/column_profile.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "formats/inspection.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {
namespace {

// Whether the text is digits and punctuation, with at most one short word or sign, as in 4-Mar-24, 12 kg or €5.
bool IsLookalike(std::string_view text) {
  constexpr size_t kLongestWord = 3;
  if (text[0] > '9' && text[0] <= 'z') return false;
  size_t word_bytes = 0;
  char previous = '0';
  for (const char byte : text) {
    const bool is_letter = byte > ':' && byte <= 'z';
    if (is_letter && IsDigit(previous)) return false;
    if (!IsDigit(byte) && std::string_view(" ,.'/-+:$%()").find(byte) == std::string_view::npos &&
        ++word_bytes > kLongestWord) {
      return false;
    }
    previous = byte;
  }
  return std::ranges::any_of(text, IsDigit);
}

bool AddAsNumber(ColumnProfile& profile, std::string_view text, size_t offset) {
  const std::optional<NumberText> point = ScanNumber(text, '.');
  const bool is_plain = point && point->fraction.empty() && point->group_mark != ',';
  // Only a fraction of three digits could also be a group of thousands.
  const bool may_differ =
      point ? !is_plain && (point->fraction.empty() || point->fraction.size() == 3) : text.size() < 64;
  const std::optional<NumberText> other = may_differ ? ScanNumber(text, ',') : std::nullopt;
  const std::optional<NumberText>& comma = is_plain ? point : other;
  if (!point && !comma) return false;
  const double value = point ? point->Estimate() : 0;
  if (point) profile.numbers[0].Add(*point, value);
  if (comma) profile.numbers[1].Add(*comma, is_plain ? value : comma->Estimate());
  if (point && other) profile.ambiguous_numbers.Add(text, offset);
  if ((point ? point : comma)->is_code) profile.codes.Add(text, offset);
  return true;
}

bool AddAsDate(ColumnProfile& profile, std::string_view text, size_t offset, const DateReader& reader) {
  const std::optional<DateText> day_first = reader.Read(text, DateOrder::kDayFirst);
  const bool may_differ = day_first ? day_first->needs_order : IsDigit(text[0]);
  const std::optional<DateText> month_first = may_differ ? reader.Read(text, DateOrder::kMonthFirst) : day_first;
  if (!day_first && !month_first) return false;
  profile.dates[0] += day_first ? 1 : 0;
  profile.dates[1] += month_first ? 1 : 0;
  if (day_first && month_first && day_first->local != month_first->local) profile.ambiguous_dates.Add(text, offset);
  const DateText& date = day_first ? *day_first : *month_first;
  profile.has_times = profile.has_times || date.has_time;
  profile.has_zones = profile.has_zones || date.offset;
  profile.needs_order = profile.needs_order || date.needs_order;
  profile.has_local_dates = profile.has_local_dates || text.find('-') != 4;
  if (date.is_cut) profile.cut_times.Add(text, offset);
  return true;
}

}  // namespace

void NumberExtent::Add(const NumberText& number, double value) {
  ++count;
  sum += value;
  addends += value != 0 ? 1 : 0;
  const int digits = static_cast<int>(number.fraction.size());
  whole_digits = std::max(whole_digits, number.whole_digits + number.exponent);
  int zeros = 0;
  if (digits > 0 || number.has_exponent) {
    scale = std::max(scale, digits - number.exponent);
    needed_scale = std::max(needed_scale, number.NeededScale() - number.exponent);
    has_exponents = has_exponents || number.has_exponent;
    has_short_fractions = has_short_fractions || digits == 1;
    if (number.whole_digits == 0)
      zeros = static_cast<int>(std::min<size_t>(number.fraction.find_first_not_of('0'), digits));
  }
  significant_digits = std::max(significant_digits, number.whole_digits + digits - zeros);
  if (significant_digits > std::numeric_limits<double>::digits10 && !outgrows_double) {
    outgrows_double = !number.KeepsDigitsAs(TypeId::kDouble);
  }
  if (number.group_mark == '\0') return;
  has_groups = true;
  has_doubtful_groups = has_doubtful_groups || number.group_mark == ' ' || number.group_mark == '.';
}

void NumberExtent::Merge(const NumberExtent& other) {
  count += other.count;
  sum += other.sum;
  addends += other.addends;
  for (const auto most : {&NumberExtent::whole_digits, &NumberExtent::scale, &NumberExtent::needed_scale,
                          &NumberExtent::significant_digits}) {
    this->*most = std::max(this->*most, other.*most);
  }
  for (const auto flag :
       {&NumberExtent::has_exponents, &NumberExtent::has_specials, &NumberExtent::has_short_fractions,
        &NumberExtent::has_groups, &NumberExtent::has_doubtful_groups, &NumberExtent::outgrows_double}) {
    this->*flag = this->*flag || other.*flag;
  }
}

void Tally::Add(std::string_view text, size_t row_offset) {
  if (count++ > 0) return;
  example = ShowValue(text);
  offset = row_offset;
}

void Tally::Merge(const Tally& later) {
  if (count == 0) {
    *this = later;
  } else {
    count += later.count;
  }
}

void ColumnProfile::Add(std::string_view text, size_t row_offset, const DateReader& reader) {
  // After so much text, no type fits and no reader expects one.
  constexpr int64_t kEnoughText = 1000;
  text = TrimBlanks(text);
  if (text.empty()) return;
  ++total;
  if (total > kEnoughText && texts.count + lookalikes.count == total - 1) {
    ++(texts.count > 0 ? texts : lookalikes).count;
    return;
  }
  // A column of dates need not try each as a number first.
  if (MostNumbers() == 0 && !reader.has_patterns() && AddAsDate(*this, text, row_offset, reader)) return;
  // Digits may be a date too, by a pattern such as yyyyMMdd.
  const bool is_number = AddAsNumber(*this, text, row_offset);
  if (is_number && !reader.has_patterns()) return;
  if (AddAsDate(*this, text, row_offset, reader) || is_number) return;
  if (ScanBoolean(text)) {
    ++booleans;
  } else if (ScanSpecialNumber(text)) {
    for (NumberExtent& extent : numbers) extent.Merge({.count = 1, .has_specials = true});
  } else {
    (IsLookalike(text) ? lookalikes : texts).Add(text, row_offset);
  }
}

void ColumnProfile::Merge(const ColumnProfile& later) {
  total += later.total;
  booleans += later.booleans;
  for (size_t reading = 0; reading < 2; ++reading) {
    numbers.at(reading).Merge(later.numbers.at(reading));
    dates.at(reading) += later.dates.at(reading);
  }
  has_times = has_times || later.has_times;
  has_zones = has_zones || later.has_zones;
  needs_order = needs_order || later.needs_order;
  has_local_dates = has_local_dates || later.has_local_dates;
  for (const auto tally : {&ColumnProfile::ambiguous_numbers, &ColumnProfile::ambiguous_dates, &ColumnProfile::codes,
                           &ColumnProfile::cut_times, &ColumnProfile::lookalikes, &ColumnProfile::texts}) {
    (this->*tally).Merge(later.*tally);
  }
}

}  // namespace mlv::formats
