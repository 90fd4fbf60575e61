#pragma once

#include "base/thresholds.h"
#include "runner/test_file.h"

namespace mlv::runner {

/// The defaults, changed by the lines `NAME = NUMBER` of a `thresholds` block. Throws MalformedBlock.
Thresholds ParseThresholds(const Block& block);

}  // namespace mlv::runner
