#include <fmt/format.h>

#include "base/error_code.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

unsigned BitsOfFirst(const Arguments& arguments) {
  return 8U << (static_cast<unsigned>(arguments.type(0).id()) - static_cast<unsigned>(TypeId::kByte));
}

unsigned ShiftDistance(const Arguments& arguments) {
  return static_cast<unsigned>(arguments.Integer(1)) % BitsOfFirst(arguments);
}

/// Storing an INT drops the high bits.
int64_t ShiftLeft(const Arguments& arguments) { return arguments.Integer(0) << ShiftDistance(arguments); }
int64_t ShiftRight(const Arguments& arguments) { return arguments.Integer(0) >> ShiftDistance(arguments); }

int64_t ShiftRightUnsigned(const Arguments& arguments) {
  const uint64_t bits = static_cast<uint64_t>(arguments.Integer(0)) & (UINT64_MAX >> (64 - BitsOfFirst(arguments)));
  return static_cast<int64_t>(bits >> ShiftDistance(arguments));
}

int64_t BitAtPosition(const Arguments& arguments) {
  const int64_t position = arguments.Integer(1);
  if (position >= 0 && position < BitsOfFirst(arguments)) return (arguments.Integer(0) >> position) & 1;
  throw Error(ErrorCode::kInvalidParameter, fmt::format("{} has no bit {}", arguments.type(0).ToSql(), position));
}

constexpr Kernel kBitwiseKernels[] = {
    {"shift_left", Strict<ShiftLeft>},
    {"shift_right", Strict<ShiftRight>},
    {"shift_right_unsigned", Strict<ShiftRightUnsigned>},
    {"bit_get", Strict<BitAtPosition>},
};

}  // namespace

KernelTable BitwiseKernels() { return kBitwiseKernels; }

}  // namespace mlv::kernels
