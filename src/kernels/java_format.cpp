#include "kernels/java_format.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error_code.h"
#include "base/scanning.h"
#include "base/value_text.h"
#include "kernels/characters.h"
#include "kernels/digits.h"

namespace mlv::kernels {
namespace {

/// %[position$][flags][width][.precision]conversion
class FormatSpecifier {
 public:
  /// Reads what follows a percent sign.
  explicit FormatSpecifier(std::string_view& format) {
    const std::string_view start = format;
    position_ = ConsumeNumber(format, 1, 9);
    if (!position_ || !ConsumePrefix(format, "$")) {
      position_.reset();
      format = start;
    }
    flags_ = format.substr(0, format.find_first_not_of("-#+ 0,(<"));
    format.remove_prefix(flags_.size());
    width_ = ConsumeNumber(format, 1, 9).value_or(0);
    if (ConsumePrefix(format, ".")) precision_ = ConsumeNumber(format, 1, 9).value_or(-1);
    conversion_ = ToLower(ConsumeCharacter(format));
    text_ = start.substr(0, start.size() - format.size());
    Check();
  }

  bool Has(char flag) const { return flags_.find(flag) != std::string_view::npos; }
  std::optional<int64_t> position() const { return position_; }
  bool takes_argument() const { return conversion_ != "%" && conversion_ != "n"; }

  std::string Apply(const Value& value, const DataType& type) const {
    std::string text = Convert(value, type);
    if (!text_.ends_with(conversion_)) text = ToUpper(text);
    // Java counts a character beyond U+FFFF twice.
    const auto length = static_cast<int64_t>(CountCharacters(text)) +
                        std::ranges::count_if(text, [](char byte) { return static_cast<uint8_t>(byte) >= 0xF0; });
    return text.insert(Has('-') ? text.size() : 0, std::max<int64_t>(width_ - length, 0), ' ');
  }

  [[noreturn]] void Fail(std::string_view problem) const {
    throw Error(ErrorCode::kInvalidParameter, fmt::format("in a format, %{} {}", text_, problem));
  }

 private:
  bool IsAnyOf(std::string_view conversions) const {
    return conversion_.size() == 1 && conversions.find(conversion_) != std::string_view::npos;
  }

  void Check() const {
    if (IsAnyOf("aght")) ThrowUnsupported(fmt::format("%{} in a format", text_));
    if (!IsAnyOf("sbcdoxef%n")) Fail("is no conversion");
    std::string_view allowed = "-<";
    if (IsAnyOf("ox")) allowed = "-<#0";
    if (IsAnyOf("d")) allowed = "-<+ 0,(";
    if (IsAnyOf("e")) allowed = "-<+ 0(#";
    if (IsAnyOf("f")) allowed = "-<+ 0,(#";
    const bool has_conflict = (Has('-') && Has('0')) || (Has('+') && Has(' '));
    if (has_conflict || flags_.find_first_not_of(allowed) != std::string_view::npos)
      Fail("has a flag that it cannot have");
    if ((Has('-') || Has('0')) && width_ == 0) Fail("needs a width");
    if (precision_ && (*precision_ < 0 || !IsAnyOf("sbef"))) Fail("has a precision that it cannot have");
  }

  std::string Convert(const Value& value, const DataType& type) const {
    if (!takes_argument()) return conversion_ == "n" ? "\n" : "%";
    if (conversion_ == "b")
      return Shortened(value.is_null() || (type.Is(TypeId::kBoolean) && !value.boolean()) ? "false" : "true");
    if (conversion_ == "s" || value.is_null()) return Shortened(FormatAsJavaObject(value, type));
    if (IsAnyOf("ef") && type.IsFloating()) return ConvertFloating(value.floating());
    if (IsAnyOf("ef") || !(type.IsIntegral() || type.IsDatetime())) Fail("does not take " + type.ToSql());
    return ConvertInteger(value.integer(), type);
  }

  std::string Shortened(std::string_view text) const {
    return std::string(FirstCharacters(text, precision_.value_or(INT64_MAX)));
  }

  std::string ConvertInteger(int64_t number, const DataType& type) const {
    if (conversion_ == "d") return Signed(number < 0, Grouped(FormatDecimal(Absolute(number), 0)));
    if (conversion_ == "c") {
      if (number < 0 || number > 0x10FFFF || type.Is(TypeId::kLong)) Fail("needs a code point as an INT");
      std::string character;
      AppendUtf8(character, number);
      return ToValidUtf8(character);
    }
    auto bits = static_cast<uint64_t>(number);
    if (type.Is(TypeId::kByte)) bits = static_cast<uint8_t>(bits);
    if (type.Is(TypeId::kShort)) bits = static_cast<uint16_t>(bits);
    if (type.Is(TypeId::kInt) || type.Is(TypeId::kDate)) bits = static_cast<uint32_t>(bits);
    if (conversion_ == "o") return FilledWithZeros(Has('#') ? "0" : "", fmt::format("{:o}", bits));
    return FilledWithZeros(Has('#') ? "0x" : "", fmt::format("{:x}", bits));
  }

  std::string ConvertFloating(double number) const {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return Signed(number < 0, "Infinity");
    Digits digits = Digits::Of(number);
    const int64_t precision = precision_.value_or(6);
    std::string exponent;
    if (conversion_ == "e") {
      digits = digits.Rounded(precision + 1 - digits.point, Rounding::kHalfUp);
      exponent = fmt::format("e{:+03}", number == 0 ? 0 : digits.point - 1);
      digits.point = 1;
    }
    digits = digits.Rounded(precision, Rounding::kHalfUp);
    const std::string_view point = precision > 0 || Has('#') ? "." : "";
    return Signed(digits.is_negative,
                  fmt::format("{:0>1}{}{}{}", Grouped(digits.Whole()), point, digits.Fraction(precision), exponent));
  }

  std::string Grouped(const std::string& whole) const { return Has(',') ? GroupDigits(whole) : whole; }

  std::string Signed(bool is_negative, const std::string& digits) const {
    if (is_negative) return Has('(') ? FilledWithZeros("(", digits + ")") : FilledWithZeros("-", digits);
    if (Has('+')) return FilledWithZeros("+", digits);
    return FilledWithZeros(Has(' ') ? " " : "", digits);
  }

  std::string FilledWithZeros(std::string prefix, const std::string& digits) const {
    const int64_t missing = width_ - std::ssize(prefix) - std::ssize(digits);
    if (Has('0') && missing > 0 && !digits.starts_with("Infinity")) prefix.append(missing, '0');
    return prefix + digits;
  }

  std::string_view text_;
  std::optional<int64_t> position_;
  std::string_view flags_;
  int64_t width_ = 0;
  std::optional<int64_t> precision_;
  /// The conversion's letters, in lower case.
  std::string conversion_;
};

}  // namespace

std::string FormatAsJavaObject(const Value& value, const DataType& type) {
  return FormatValue(value, type.IsDatetime() || type.IsInterval() ? TypeId::kLong : type, {},
                     SmallDecimals::kWithExponent);
}

std::optional<std::string> FormatAsJavaDoes(const Arguments& arguments) {
  if (arguments.IsNull(0)) return std::nullopt;
  std::string text;
  int64_t taken_in_turn = 0;
  int64_t position = 0;
  for (std::string_view format = arguments.Text(0); !format.empty();) {
    if (!ConsumePrefix(format, "%")) {
      text += ConsumeCharacter(format);
      continue;
    }
    const FormatSpecifier specifier(format);
    if (!specifier.takes_argument()) {
      text += specifier.Apply({}, {});
      continue;
    }
    if (!specifier.Has('<')) position = specifier.position() ? *specifier.position() : ++taken_in_turn;
    if (position < 1 || position >= std::ssize(arguments)) specifier.Fail("has no argument");
    text += specifier.Apply(arguments.Get(position), arguments.type(position));
  }
  return text;
}

}  // namespace mlv::kernels
