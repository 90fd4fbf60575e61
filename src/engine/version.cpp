#include "engine/version.h"

#include <fmt/format.h>
#include <unicode/ucal.h>
#include <unicode/uversion.h>

#include "base/error.h"

namespace mlv::engine {

std::string ProgramVersion() {
  UVersionInfo icu{};
  u_getVersion(&icu[0]);
  UErrorCode status = U_ZERO_ERROR;
  const char* time_zones = ucal_getTZDataVersion(&status);
  if (U_FAILURE(status) != 0) ThrowInternal("ICU has no time zone data");
  return fmt::format("LakeViews {}+{}, ICU {}.{}, time zones {}", MLV_VERSION, SourceFingerprint(), icu[0], icu[1],
                     time_zones);
}

}  // namespace mlv::engine
