#pragma once

#include <string>
#include <string_view>

namespace mlv {

/// Returns a random (version 4) UUID in lower case.
std::string NewUuid();

/// Formats the 16 bytes of a UUID in the usual way, as hexadecimal digits with dashes.
std::string FormatUuid(std::string_view bytes);

}  // namespace mlv
