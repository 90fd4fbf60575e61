#include <pwd.h>
#include <unistd.h>

#include "base/error_code.h"
#include "base/text.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

Value RaiseUserError(const Arguments& arguments) {
  throw Error(ErrorCode::kUserRaised, std::string(arguments.IsNull(0) ? "null" : arguments.Text(0)));
}

std::string_view NameOfUser(const Arguments& /*arguments*/) {
  static const std::string kName = [] {
    const passwd* user = getpwuid(geteuid());  // NOLINT(concurrency-mt-unsafe): it is called once
    return user != nullptr ? ToValidUtf8(user->pw_name) : std::to_string(geteuid());
  }();
  return kName;
}

constexpr Kernel kMiscellaneousKernels[] = {
    {"name_of_user", Strict<NameOfUser>},
    {.name = "raise_error", .make = Lenient<RaiseUserError>, .is_volatile = true},
};

}  // namespace

KernelTable MiscellaneousKernels() { return kMiscellaneousKernels; }

}  // namespace mlv::kernels
