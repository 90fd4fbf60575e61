#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

Value CastArgument(const Arguments& arguments) {
  const KernelCall& call = arguments.call();
  const Conversion conversion{.from = arguments.type(0), .to = call.result, .mode = call.mode, .zone = call.zone};
  if (conversion.from.Is(TypeId::kString) && !call.result.Is(TypeId::kVariant))
    return CastText(arguments.Text(0), conversion);
  return CastValue(arguments.Get(0), conversion);
}

constexpr Kernel kCastKernels[] = {
    {"cast", Strict<CastArgument>, Raises::kInAnsiMode},
    {"try_cast", Strict<CastArgument>, Raises::kNever},
};

}  // namespace

KernelTable CastKernels() { return kCastKernels; }

}  // namespace mlv::kernels
