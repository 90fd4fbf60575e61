#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace mlv::kernels {

/// Rewrites a Java regular expression as one with the same meaning and groups in ICU. The two look alike, but differ
/// in what classes, letter case and line ends mean, so all of those are spelled out. Throws for what it cannot keep.
std::string TranslateJavaRegex(std::string_view pattern);

/// Reads one digit, and as many more as still give the number of a group.
int ConsumeGroupNumber(std::string_view& text, int group_count);

Error InvalidRegex(std::string_view pattern, std::string_view reason);

}  // namespace mlv::kernels
