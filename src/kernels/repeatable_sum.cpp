// A sum of doubles that does not depend on their order. Each double of ordinary size is exactly a fixed-point number of
// two integers, which DuckDB sums without rounding. The few others are collected and added in sorted order.
#include <cmath>

#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

constexpr double kHighUnit = 0x1p-20;
constexpr double kLowUnit = 0x1p-80;
constexpr int kLowBits = 60;

/// Whether the number is zero or from about 4e-9 to 9e12 in size. In that range its last bit is a whole number of low
/// units, and its high part fits in 63 bits.
bool HasFixedPointForm(double number) {
  const double size = std::fabs(number);
  return size == 0 || (size >= 0x1p-28 && size < 0x1p43);
}

struct HighPart {
  std::optional<int64_t> operator()(const Arguments& arguments) const {
    const double number = arguments.Floating(0);
    return HasFixedPointForm(number) ? std::optional(static_cast<int64_t>(number / kHighUnit)) : std::nullopt;
  }
};

struct LowPart {
  int64_t operator()(const Arguments& arguments) const {
    const double number = arguments.Floating(0);
    if (!HasFixedPointForm(number)) return 0;
    const auto high = static_cast<double>(static_cast<int64_t>(number / kHighUnit));
    return static_cast<int64_t>((number - (high * kHighUnit)) / kLowUnit);
  }
};

/// Takes the sums of the high and the low parts, and the numbers that have none.
std::optional<double> JoinParts(const Arguments& arguments) {
  if (arguments.IsNull(1)) return std::nullopt;
  const Int128 low = arguments.Unscaled(1);
  const Int128 carry = low / (Int128{1} << kLowBits);
  const Int128 high = (arguments.IsNull(0) ? 0 : arguments.Unscaled(0)) + carry;
  long double sum = (static_cast<long double>(high) * kHighUnit) +
                    (static_cast<long double>(low - (carry * (Int128{1} << kLowBits))) * kLowUnit);
  if (arguments.IsNull(2)) return static_cast<double>(sum);
  Value::Items others = arguments.Get(2).items();
  std::ranges::sort(others, [](const Value& left, const Value& right) { return Compare(left, right) < 0; });
  long double sum_of_others = 0;
  for (const Value& other : others) sum_of_others += other.floating();
  return static_cast<double>(sum + sum_of_others);
}

constexpr Kernel kRepeatableSumKernels[] = {
    {"high_part", StrictObject<HighPart>, Raises::kNever},
    {"low_part", StrictObject<LowPart>, Raises::kNever},
    {"join_parts", Lenient<JoinParts>, Raises::kNever},
};

}  // namespace

KernelTable RepeatableSumKernels() { return kRepeatableSumKernels; }

}  // namespace mlv::kernels
