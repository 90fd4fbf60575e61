#pragma once

#include <string>

namespace mlv::engine {

/// A hash of the sources that compute rows. cmake/fingerprint.cmake writes its definition at each build.
const char* SourceFingerprint();

/// Names our own code, and the Unicode and time zone data by which it computes.
std::string ProgramVersion();

}  // namespace mlv::engine
