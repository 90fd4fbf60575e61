// Each kernel takes a number and a scale. Spark rounds a double as it is printed, not by its exact binary value.
#include <fmt/format.h>

#include <cmath>

#include "base/error_code.h"
#include "base/value_text.h"
#include "kernels/digits.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

template <Rounding Mode, typename Integer>
Integer RoundedQuotient(Integer dividend, Integer divisor) {
  const Integer quotient = dividend / divisor;
  const Integer rest = dividend % divisor;
  if (Mode == Rounding::kCeiling) return rest > 0 ? quotient + 1 : quotient;
  if (Mode == Rounding::kFloor) return rest < 0 ? quotient - 1 : quotient;
  const Integer past_half = (rest < 0 ? -rest : rest) - (divisor / 2);
  const bool stays = past_half < 0 || (past_half == 0 && Mode == Rounding::kHalfEven && quotient % 2 == 0);
  if (stays) return quotient;
  return rest < 0 ? quotient - 1 : quotient + 1;
}

/// Rounds away the last `count` digits. `count` may exceed the precision of any decimal.
template <Rounding Mode>
Int128 DropDigits(Int128 number, int64_t count) {
  constexpr int kDigitsInLong = 18;
  if (count <= 0) return number;
  if (count > DataType::kMaxPrecision)
    return RoundedQuotient<Mode, int>(static_cast<int>(number > 0) - static_cast<int>(number < 0), 10);
  const Int128 divisor = PowerOfTen(static_cast<int>(count));
  if (count > kDigitsInLong || number != static_cast<int64_t>(number)) return RoundedQuotient<Mode>(number, divisor);
  return RoundedQuotient<Mode>(static_cast<int64_t>(number), static_cast<int64_t>(divisor));
}

/// Rounds an integer or a decimal.
template <Rounding Mode>
std::optional<Int128> RoundExactNumber(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  const int64_t scale = arguments.Integer(1);
  Int128 rounded = DropDigits<Mode>(arguments.Unscaled(0), arguments.type(0).scale() - scale);
  if (scale < 0) rounded *= PowerOfTen(static_cast<int>(std::min<int64_t>(-scale, DataType::kMaxPrecision)));
  const bool is_decimal = call.result.Is(TypeId::kDecimal);
  if (is_decimal ? FitsPrecision(rounded, call.result.precision()) : FitsIntegral(rounded, call.result.id()))
    return rounded;
  if (!is_decimal && call.mode == CastMode::kLegacy) return WrapIntegral(rounded, call.result.id());
  throw Error(is_decimal ? ErrorCode::kNumericOutOfRange : ErrorCode::kArithmeticOverflow,
              fmt::format("a rounded number does not fit in {}", call.result.ToSql()));
}

/// Rounds a double quickly, or returns nothing near a tie. Away from a tie, the printed digits and the binary value
/// round alike, and one division is exact.
std::optional<double> RoundClearOfTies(double number, int64_t scale) {
  constexpr int kLargestScale = 18;
  if (scale < 0 || scale > kLargestScale) return std::nullopt;
  const auto factor = static_cast<double>(static_cast<int64_t>(PowerOfTen(static_cast<int>(scale))));
  const double scaled = number * factor;
  if (std::abs(scaled) > 1e12) return std::nullopt;
  const auto nearest = static_cast<double>(static_cast<int64_t>(scaled + std::copysign(0.5, scaled)));
  return std::abs(scaled - nearest) < 0.499 ? std::optional(nearest / factor) : std::nullopt;
}

template <Rounding Mode>
double RoundFloatingNumber(const Arguments& arguments) {
  const double number = arguments.Floating(0);
  if (!std::isfinite(number)) return number;
  const bool is_float = arguments.type(0).Is(TypeId::kFloat);
  if (const std::optional<double> quick = is_float ? std::nullopt : RoundClearOfTies(number, arguments.Integer(1)))
    return *quick;
  const std::string rounded = Digits::Of(number).Rounded(arguments.Integer(1), Mode).ToString();
  return is_float ? ParseFloat(rounded).value() : ParseDouble(rounded).value();
}

template <Rounding Mode>
KernelBody RoundingOf(const KernelCall& call) {
  return call.result.IsFloating() ? Strict<RoundFloatingNumber<Mode>>(call) : Strict<RoundExactNumber<Mode>>(call);
}

/// Computes the ceiling or floor of a double. As Java's cast does, it saturates at the limits of BIGINT and makes NaN
/// 0.
template <Rounding Mode>
int64_t RoundToLong(const Arguments& arguments) {
  const double whole =
      Mode == Rounding::kCeiling ? std::ceil(arguments.Floating(0)) : std::floor(arguments.Floating(0));
  if (std::isnan(whole)) return 0;
  if (whole >= 0x1p63) return INT64_MAX;
  return whole <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(whole);
}

constexpr Kernel kRoundingKernels[] = {
    {"round", RoundingOf<Rounding::kHalfUp>},
    {"bround", RoundingOf<Rounding::kHalfEven>},
    {"ceil", Strict<RoundExactNumber<Rounding::kCeiling>>},
    {"floor", Strict<RoundExactNumber<Rounding::kFloor>>},
    {"ceil_to_long", Strict<RoundToLong<Rounding::kCeiling>>, Raises::kInAnsiMode},
    {"floor_to_long", Strict<RoundToLong<Rounding::kFloor>>, Raises::kInAnsiMode},
};

}  // namespace

KernelTable RoundingKernels() { return kRoundingKernels; }

}  // namespace mlv::kernels
