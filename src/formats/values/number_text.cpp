#include "formats/values/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/scanning.h"

namespace mlv::formats {
namespace {

std::string_view GroupMarkAt(std::string_view text, char decimal_mark) {
  if (text[0] == (decimal_mark == '.' ? ',' : '.') || text[0] == ' ' || text[0] == '\'') return text.substr(0, 1);
  for (const std::string_view mark : {"\u00A0", "\u202F", "\u2019"}) {
    if (text.starts_with(mark)) return mark;
  }
  return {};
}

/// Consumes groups of thousands. `number` already has the digits before the first mark.
void ScanGroups(std::string_view& text, char decimal_mark, NumberText& number) {
  const std::string_view mark = GroupMarkAt(text, decimal_mark);
  if (mark.empty() || number.whole.empty() || number.whole.size() > 3 || number.whole[0] == '0') return;
  for (std::string_view rest = text; ConsumePrefix(rest, mark) && ConsumeDigits(rest).size() == 3; text = rest) {
    number.group_mark = mark[0];
    number.whole_digits += 3;
    number.whole = {number.whole.begin(), rest.begin()};
  }
}

// Without a fraction or a sign, 12E3 is more likely a code than a number.
bool ScanExponent(std::string_view text, NumberText& number) {
  if (!ConsumePrefix(text, "e") && !ConsumePrefix(text, "E")) return false;
  if (number.fraction.empty() && !text.starts_with('-') && !text.starts_with('+')) return false;
  const bool is_negative = ConsumeSign(text);
  const std::optional<int64_t> size = ConsumeNumber(text, 1, 3);
  number.has_exponent = true;
  number.exponent = static_cast<int>(size.value_or(0)) * (is_negative ? -1 : 1);
  return size && text.empty();
}

/// `digits` may have group marks among them.
template <typename Number>
Number AppendDigits(Number number, std::string_view digits) {
  for (const char digit : digits) {
    if (IsDigit(digit)) number = (number * 10) + (digit - '0');
  }
  return number;
}

std::optional<Int128> ShiftedUnscaled(const NumberText& number, int precision, int scale) {
  const std::string text = number.ToPlainText();
  std::string digits = text.substr(0, text.find('e'));
  std::erase_if(digits, [](char byte) { return !IsDigit(byte); });
  const size_t last = digits.find_last_not_of('0');
  if (last == std::string::npos) return 0;
  const auto needed_scale =
      std::ssize(number.fraction) - number.exponent - std::ssize(digits) + 1 + static_cast<int>(last);
  return needed_scale <= scale ? ParseDecimal(text, precision, scale) : std::nullopt;
}

/// Leaves out the exponent, and the zeros at both ends.
std::string SignificantDigits(std::string_view text) {
  std::string digits;
  for (const char byte : text.substr(0, text.find('e'))) {
    if (IsDigit(byte) && (byte != '0' || !digits.empty())) digits += byte;
  }
  digits.resize(digits.find_last_not_of('0') + 1);
  return digits;
}

template <typename Floating>
bool SurvivesAs(const NumberText& number) {
  constexpr size_t kSafeDigits = std::numeric_limits<Floating>::digits10;
  if (number.whole_digits + number.fraction.size() <= kSafeDigits) return true;
  const std::string text = number.ToPlainText();
  const std::string digits = SignificantDigits(text);
  if (digits.size() <= kSafeDigits) return true;
  Floating value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  // Programs print either the shortest digits that tell the number from its neighbours, or a fixed count of them.
  return SignificantDigits(fmt::to_string(value)) == digits ||
         SignificantDigits(fmt::format("{:.{}e}", value, digits.size() - 1)) == digits;
}

}  // namespace

bool NumberText::KeepsDigitsAs(TypeId floating_type) const {
  return floating_type == TypeId::kFloat ? SurvivesAs<float>(*this) : SurvivesAs<double>(*this);
}

double NumberText::Estimate() const {
  auto size = AppendDigits<double>(0, whole);
  double unit = 1;
  for (const char digit : fraction) size += (digit - '0') * (unit *= 0.1);
  if (has_exponent) size *= std::pow(10.0, exponent);
  return is_negative ? -size : size;
}

int NumberText::NeededScale() const { return static_cast<int>(fraction.find_last_not_of('0') + 1); }

std::optional<Int128> NumberText::ToUnscaled(int precision, int scale) const {
  constexpr int kDigitsIn64Bits = 18;
  if (has_exponent) return ShiftedUnscaled(*this, precision, scale);
  if (whole_digits > precision - scale || (std::ssize(fraction) > scale && NeededScale() > scale)) return std::nullopt;
  const std::string_view kept = fraction.substr(0, static_cast<size_t>(scale));
  Int128 number = whole_digits + scale <= kDigitsIn64Bits ? AppendDigits(AppendDigits<int64_t>(0, whole), kept)
                                                          : AppendDigits(AppendDigits<Int128>(0, whole), kept);
  if (std::ssize(kept) < scale) number *= PowerOfTen(scale - static_cast<int>(kept.size()));
  return is_negative ? -number : number;
}

std::string NumberText::ToPlainText() const {
  std::string text = is_negative ? "-0" : "0";
  std::ranges::copy_if(whole, std::back_inserter(text), IsDigit);
  if (!fraction.empty()) (text += '.') += fraction;
  if (has_exponent) text += fmt::format("e{}", exponent);
  return text;
}

std::optional<NumberText> ScanNumber(std::string_view text, char decimal_mark) {
  NumberText number;
  const bool is_debit = text.starts_with('(') && text.ends_with(')');
  if (is_debit) text = text.substr(1, text.size() - 2);
  const bool has_plus = !is_debit && ConsumePrefix(text, "+");
  number.is_negative = is_debit || (!has_plus && (ConsumePrefix(text, "-") || ConsumePrefix(text, "\u2212")));
  number.whole = ConsumeDigits(text);
  number.whole_digits = static_cast<int>(number.whole.size());
  if (number.whole.starts_with('0')) {
    number.whole_digits -= static_cast<int>(std::min(number.whole.find_first_not_of('0'), number.whole.size()));
    number.is_code = number.whole.size() > 1;
  }
  if (!text.empty() && text[0] != decimal_mark) ScanGroups(text, decimal_mark, number);
  if (text.starts_with(decimal_mark)) {
    text.remove_prefix(1);
    number.fraction = ConsumeDigits(text);
    if (number.fraction.empty()) return std::nullopt;
  } else if (number.whole.empty()) {
    return std::nullopt;
  }
  if (!text.empty() && !ScanExponent(text, number)) return std::nullopt;
  // Accounts write (300.00) or (1,200) for a negative amount, but a bare (1) is as likely a footnote or an area code.
  const bool is_bare = number.fraction.empty() && (has_plus || (is_debit && number.group_mark == '\0'));
  number.is_code = number.is_code || is_bare;
  return number;
}

std::optional<double> ScanSpecialNumber(std::string_view text) {
  if (text == "NaN" || text == "nan") return std::numeric_limits<double>::quiet_NaN();
  const double sign = ConsumeSign(text) ? -1 : 1;
  if (text != "Infinity" && text != "Inf" && text != "inf" && text != "INF") return std::nullopt;
  return sign * std::numeric_limits<double>::infinity();
}

}  // namespace mlv::formats
