#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

Value RaiseUserError(const Arguments& arguments) {
  throw Error(ErrorCode::kUserRaised, std::string(arguments.IsNull(0) ? "null" : arguments.Text(0)));
}

constexpr Kernel kMiscellaneousKernels[] = {
    {.name = "raise_error", .make = Lenient<RaiseUserError>, .is_volatile = true},
};

}  // namespace

KernelTable MiscellaneousKernels() { return kMiscellaneousKernels; }

}  // namespace mlv::kernels
