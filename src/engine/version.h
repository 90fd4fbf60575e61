#pragma once

#include <string>

namespace mlv::engine {

/// A hash of the sources that compute rows. cmake/fingerprint.cmake writes its definition at each build.
const char* SourceFingerprint();

/// Returns the version of this program's code, with those of ICU and of the time zone data, on which results depend.
std::string ProgramVersion();

}  // namespace mlv::engine
