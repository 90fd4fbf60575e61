// Numbers to and from text, by a format.
#include <fmt/format.h>

#include <cmath>

#include "base/error_code.h"
#include "base/number_pattern.h"
#include "base/scanning.h"
#include "kernels/characters.h"
#include "kernels/digits.h"
#include "kernels/java_format.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

/// A parsed pattern of Java's DecimalFormat, of which only the common features are supported.
struct DecimalLayout {
  std::string prefix;
  std::string suffix;
  size_t group_size = 3;
  size_t fewest_whole = 1;
  size_t fewest_fraction = 0;
  size_t most_fraction = 0;
  bool is_percentage = false;
};

DecimalLayout ReadDecimalLayout(std::string_view pattern) {
  if (pattern.empty()) return {};
  std::string_view rest = pattern;
  const auto consume = [&](size_t count) {
    return std::exchange(rest, rest.substr(std::min(count, rest.size()))).substr(0, count);
  };
  DecimalLayout layout{.prefix = std::string(consume(rest.find_first_of("#0,.")))};
  const std::string_view whole = consume(rest.find_first_not_of("#0,"));
  const bool has_point = ConsumePrefix(rest, ".");
  layout.fewest_fraction = consume(rest.find_first_not_of('0')).size();
  layout.most_fraction = layout.fewest_fraction + consume(rest.find_first_not_of('#')).size();
  layout.suffix = rest;
  layout.group_size = whole.find(',') == std::string_view::npos ? 0 : whole.size() - whole.rfind(',') - 1;
  layout.fewest_whole = std::ranges::count(whole, '0');
  // Java reads a pattern without any 0 as if the digit next to the point were one.
  if (has_point && layout.fewest_whole + layout.fewest_fraction == 0)
    ++(whole.empty() ? layout.fewest_fraction : layout.fewest_whole);
  const std::string affixes = layout.prefix + layout.suffix;
  layout.is_percentage = affixes.find('%') != std::string::npos;
  const bool has_digits = has_point ? layout.most_fraction > 0 : !whole.empty();
  const bool is_ordered = whole.find('#', whole.find('0')) == std::string_view::npos && !whole.ends_with(',');
  const bool has_special = affixes.find_first_of("#0,.;'E") != std::string::npos ||
                           affixes.find("¤") != std::string::npos || affixes.find("‰") != std::string::npos;
  if (!has_digits || !is_ordered || has_special)
    ThrowUnsupported(fmt::format("the pattern {} of `format_number`", QuoteString(pattern)));
  return layout;
}

/// Rounds a double to `scale` digits. What looks like a tie in its printed digits is decided by its exact value.
Digits RoundedForLayout(double number, size_t scale) {
  const Digits digits = Digits::Of(number);
  Digits away = digits.Rounded(static_cast<int64_t>(scale), Rounding::kHalfUp);
  if (digits.Fraction(0).size() != scale + 1 || !digits.digits.ends_with('5')) return away;
  const char last_digit = fmt::format("{:.{}f}", number, scale).back();
  if (("0" + away.Whole() + away.Fraction(scale)).ends_with(last_digit)) return away;
  return digits.Rounded(static_cast<int64_t>(scale), digits.is_negative ? Rounding::kCeiling : Rounding::kFloor);
}

std::string LayOutFirstArgument(const Arguments& arguments, const DecimalLayout& layout) {
  Digits digits;
  if (arguments.type(0).IsFloating()) {
    const double number = arguments.Floating(0) * (layout.is_percentage ? 100 : 1);
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return fmt::format("{}{}∞{}", number < 0 ? "-" : "", layout.prefix, layout.suffix);
    digits = RoundedForLayout(number, layout.most_fraction);
  } else {
    digits = Digits::Of(arguments.Unscaled(0), arguments.type(0).scale() - (layout.is_percentage ? 2 : 0))
                 .Rounded(static_cast<int64_t>(layout.most_fraction), Rounding::kHalfEven);
  }
  const std::string fraction = digits.Fraction(layout.fewest_fraction);
  const std::string whole =
      fmt::format("{:0>{}}", digits.Whole(), std::max<size_t>(layout.fewest_whole, fraction.empty() ? 1 : 0));
  return fmt::format("{}{}{}{}{}{}", digits.is_negative ? "-" : "", layout.prefix,
                     GroupDigits(whole, layout.group_size), fraction.empty() ? "" : ".", fraction, layout.suffix);
}

std::optional<std::string> FormatWithScale(const Arguments& arguments) {
  constexpr int64_t kMostDigitsOfDouble = 340;
  if (arguments.Integer(1) < 0) return std::nullopt;
  const size_t scale = arguments.type(0).Is(TypeId::kDecimal) ? arguments.Integer(1)
                                                              : std::min(arguments.Integer(1), kMostDigitsOfDouble);
  return LayOutFirstArgument(arguments, {.fewest_fraction = scale, .most_fraction = scale});
}

std::optional<Int128> ReadFormattedNumber(const Arguments& arguments, const NumberPattern& pattern) {
  const std::optional<Int128> number = pattern.Parse(WithAsciiDigits(arguments.Text(0)));
  if (number || arguments.call().mode == CastMode::kTry) return number;
  throw Error({.code = ErrorCode::kInvalidParameter,
               .message = fmt::format("{} is no number of the format {}", QuoteString(arguments.Text(0)),
                                      QuoteString(arguments.Text(1))),
               .hint = "try_to_number gives NULL instead."});
}

std::string WriteFormattedNumber(const Arguments& arguments, const NumberPattern& pattern) {
  return pattern.Format(arguments.Unscaled(0), arguments.type(0).scale());
}

constexpr Kernel kFormattingKernels[] = {
    {"format_string", Lenient<FormatAsJavaDoes>},
    {"format_with_scale", Strict<FormatWithScale>},
    {"format_with_layout", StrictWithParsed<1, ReadDecimalLayout, LayOutFirstArgument>},
    {"to_number", StrictWithParsed<1, NumberPattern::Compile, ReadFormattedNumber>},
    {"try_to_number", StrictWithParsed<1, NumberPattern::Compile, ReadFormattedNumber>},
    {"number_to_char", StrictWithParsed<1, NumberPattern::Compile, WriteFormattedNumber>},
};

}  // namespace

KernelTable FormattingKernels() { return kFormattingKernels; }

}  // namespace mlv::kernels
