#include "formats/values/number_types.h"

#include <algorithm>

#include "base/widening.h"

namespace mlv::formats {
namespace {

constexpr int kIntDigits = 9;
constexpr int kDoubleDigits = 17;
constexpr int kFloatDigits = 6;
constexpr int kLargestDoubleDigits = 308;
constexpr int kLargestFloatDigits = 38;
// Engines compute much faster on numbers that fit 64 bits.
constexpr int kNarrowPrecision = 18;
constexpr int kHeadroomDigits = 3;

DataType ExactTypeFor(int whole_digits, int scale) {
  if (scale == 0 && whole_digits <= kNarrowPrecision) return whole_digits <= kIntDigits ? TypeId::kInt : TypeId::kLong;
  if (whole_digits + scale > DataType::kMaxPrecision) return TypeId::kString;
  if (whole_digits + kHeadroomDigits + scale <= kNarrowPrecision) return DataType::Decimal(kNarrowPrecision, scale);
  // If a long fraction is what makes the numbers long, later ones may be longer still, so there must be room to widen.
  const int room = whole_digits <= kIntDigits ? kIntDigits + kHeadroomDigits : DataType::kMaxPrecision;
  return DataType::Decimal(std::min(room + scale, DataType::kMaxPrecision), scale);
}

}  // namespace

DataType TypeForNumbers(const NumberExtent& numbers) {
  const bool is_floating = numbers.has_exponents || numbers.has_specials;
  if (is_floating && numbers.significant_digits <= kDoubleDigits && SurelyHolds(TypeId::kDouble, numbers)) {
    return TypeId::kDouble;
  }
  return numbers.has_specials ? TypeId::kString : ExactTypeFor(numbers.whole_digits, numbers.scale);
}

bool SurelyHolds(const DataType& type, const NumberExtent& numbers) {
  if (type.IsFloating()) {
    if (type.Is(TypeId::kFloat) ? numbers.significant_digits > kFloatDigits : numbers.outgrows_double) return false;
    const int most = type.Is(TypeId::kFloat) ? kLargestFloatDigits : kLargestDoubleDigits;
    return numbers.whole_digits <= most && numbers.needed_scale <= most + kDoubleDigits - numbers.significant_digits;
  }
  const int whole_digits = WholeDigitsOf(type) - (type.IsIntegral() ? 1 : 0);
  return !numbers.has_specials && numbers.whole_digits <= whole_digits && numbers.needed_scale <= type.scale();
}

DataType WidenForNumbers(const DataType& type, const NumberExtent& numbers) {
  if (SurelyHolds(type, numbers)) return type;
  if (type.IsFloating()) return TypeId::kDouble;
  if (numbers.has_specials) return WiderType(type, TypeId::kDouble).value_or(type);
  const int scale = numbers.needed_scale > type.scale() ? numbers.scale : type.scale();
  if (type.IsIntegral() && scale == 0 && numbers.whole_digits <= kNarrowPrecision)
    return ExactTypeFor(numbers.whole_digits, 0);
  const int least = std::max(WholeDigitsOf(type), numbers.whole_digits) + scale;
  if (least > DataType::kMaxPrecision) return type;
  // Not the widest decimal, since that could never take a longer fraction.
  const int roomy = std::max({least, numbers.whole_digits + kHeadroomDigits + scale, kNarrowPrecision});
  return DataType::Decimal(std::min(roomy, DataType::kMaxPrecision), scale);
}

}  // namespace mlv::formats
