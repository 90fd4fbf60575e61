#include "base/number_pattern.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/scanning.h"

namespace mlv {
namespace {

int CountDigits(std::string_view text) { return static_cast<int>(std::ranges::count_if(text, IsDigit)); }

std::string_view ConsumeAllOf(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

std::string ConsumeSignElement(std::string_view& format) {
  if (ConsumePrefix(format, "MI")) return "M";
  return ConsumePrefix(format, "S") ? "S" : "";
}

/// Consumes digits, commas and blanks, and returns them without the blanks.
std::string ConsumeDigitGroups(std::string_view& text) {
  std::string groups(ConsumeAllOf(text, "0123456789, \t\n\r"));
  std::erase_if(groups, [](char byte) { return byte <= ' '; });
  return groups;
}

bool FitsDigitGroups(std::string_view digits, std::string_view pattern) {
  std::vector<std::string_view> groups = Split(digits, ',');
  if (groups.back().empty()) groups.pop_back();
  const std::vector<std::string_view> wanted = Split(pattern, ',');
  if (groups.size() > wanted.size()) return false;
  groups.insert(groups.begin(), wanted.size() - groups.size(), "");
  return std::ranges::equal(groups, wanted, [](std::string_view group, std::string_view places) {
    return places.starts_with('0') ? group.size() == places.size() : group.size() <= places.size();
  });
}

/// Consumes the signs and symbols that `marks` allows, and appends them to `seen`. Only a dollar sign is required.
bool ConsumeMarks(std::string_view& text, std::string_view marks, std::string& seen) {
  for (const char mark : marks) {
    const char sign = mark == 'S' || mark == 'M' ? '-' : mark;
    if (ConsumePrefix(text, {&sign, 1})) {
      seen += sign;
    } else if (mark == '$') {
      return false;
    } else if (mark == 'S') {
      ConsumePrefix(text, "+");
    }
  }
  return true;
}

void BlankLonePoint(std::string& text) {
  if (text.ends_with('.')) text.back() = ' ';
}

/// A sign goes before any blanks at the end.
void AppendSign(std::string& text, char sign) { text.insert(text.find_last_not_of(' ') + 1, 1, sign); }

void AppendMarks(std::string& text, std::string_view marks, bool is_negative) {
  for (const char mark : marks) {
    if (mark != '$') BlankLonePoint(text);
    if (mark == '$' || (mark == '<' && is_negative)) {
      text += mark;
    } else if (is_negative) {
      AppendSign(text, mark == '>' ? '>' : '-');
    } else if (mark == 'S') {
      AppendSign(text, '+');
    } else if (mark != '<') {
      text += mark == '>' ? "  " : " ";
    }
  }
}

/// `digits` has a blank or a digit for each of the pattern's. A sign moves right, past the blanks.
void AppendWholeDigits(std::string& text, std::string_view pattern, std::string_view digits) {
  for (const char place : pattern) {
    char next = !text.empty() && IsDigit(text.back()) ? ',' : ' ';
    if (place != ',') {
      next = digits[0] == ' ' && place == '0' ? '0' : digits[0];
      digits.remove_prefix(1);
    }
    text.insert(next == ' ' ? text.find_last_not_of("+-<") + 1 : text.size(), 1, next);
  }
}

}  // namespace

NumberPattern NumberPattern::Compile(std::string_view format) {
  std::string upper = ToUpper(format);
  std::ranges::replace(upper, 'G', ',');
  std::ranges::replace(upper, 'D', '.');
  std::string_view rest = upper;
  NumberPattern pattern;
  pattern.before_ = ConsumeSignElement(rest);
  if (ConsumePrefix(rest, "$")) pattern.before_ += '$';
  bool has_empty_group = false;
  for (const std::string_view group : Split(ConsumeAllOf(rest, "09,"), ',')) {
    if (!pattern.whole_.empty() || has_empty_group) pattern.whole_ += ',';
    // The first digit of a group decides for all.
    if (!group.empty()) pattern.whole_.append(group.size(), group[0]);
    has_empty_group = has_empty_group || group.empty();
  }
  pattern.has_point_ = ConsumePrefix(rest, ".");
  pattern.scale_ = CountDigits(ConsumeAllOf(rest, "09"));
  if (ConsumePrefix(rest, "PR")) {
    pattern.before_.insert(0, "<");
    pattern.after_ += '>';
  } else {
    pattern.after_ += ConsumeSignElement(rest);
  }
  const int precision = CountDigits(pattern.whole_) + pattern.scale_;
  if (rest.empty() && precision > 0 && precision <= DataType::kMaxPrecision &&
      (!has_empty_group || pattern.whole_.empty()))
    return pattern;
  throw Error({.code = ErrorCode::kTypeMismatch,
               .message = fmt::format("{} is not a format for numbers", QuoteString(format)),
               .hint = "A format is [S|MI] [$] digits [. digits] [S|MI|PR]. A digit is 0 or 9, and commas may "
                       "group those before the point."});
}

DataType NumberPattern::type() const { return DataType::Decimal(CountDigits(whole_) + scale_, scale_); }

std::optional<Int128> NumberPattern::Parse(std::string_view text) const {
  std::string seen;
  if (!ConsumeMarks(text, before_, seen)) return std::nullopt;
  std::string whole = ConsumeDigitGroups(text);
  const std::string fraction = has_point_ && ConsumePrefix(text, ".") ? ConsumeDigitGroups(text) : "";
  if (!ConsumeMarks(text, after_, seen) || !text.empty()) return std::nullopt;
  if (!FitsDigitGroups(whole, whole_) || !FitsDigitGroups(fraction, std::string(scale_, '9'))) return std::nullopt;
  if (std::ranges::count(seen, '<') != std::ranges::count(seen, '>')) return std::nullopt;
  std::erase(whole, ',');
  const bool is_negative = (std::ranges::count(seen, '-') + std::ranges::count(seen, '<')) % 2 == 1;
  return ParseDecimal(fmt::format("{}{}.{}", is_negative ? "-" : "", whole, fraction), DataType::kMaxPrecision, scale_);
}

std::string NumberPattern::Format(Int128 unscaled, int scale) const {
  const std::string plain = FormatDecimal(Absolute(unscaled), scale);
  const size_t point = std::min(plain.find('.'), plain.size());
  std::string whole = plain.substr(0, point);
  std::string fraction = plain.substr(std::min(point + 1, plain.size()));
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.erase(fraction.find_last_not_of('0') + 1);
  const int places = CountDigits(whole_);
  if (std::ssize(whole) > places || std::ssize(fraction) > scale_) {
    whole.assign(places, '#');
    fraction.assign(scale_, '#');
  }
  std::string text;
  AppendMarks(text, before_, unscaled < 0);
  AppendWholeDigits(text, whole_, fmt::format("{:>{}}", whole, places));
  if (has_point_ && text.ends_with(' ')) text.back() = '0';
  if (has_point_) text += fmt::format(".{:0<{}}", fraction, scale_);
  AppendMarks(text, after_, unscaled < 0);
  BlankLonePoint(text);
  return text;
}

}  // namespace mlv
