#pragma once

#include <cstdint>

#include "lake/fwd.h"

namespace mlv::runs {

/// Deletes the routine runs (see runs/journal.h) that are older than the lake's retention from both tables of the
/// ledger. It waits until a day's worth has expired, so that files are rewritten seldom. All other runs stay for good.
void ExpireRoutineRuns(lake::Lake& lake, int64_t now_micros);

}  // namespace mlv::runs
