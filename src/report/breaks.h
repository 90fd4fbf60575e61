#pragma once

#include <vector>

#include "report/callouts.h"

namespace mlv::report {

/// Finds anomalies in the last change to a table or view: a row count, or a column's share of NULLs, that moved far
/// more than in earlier changes. It reads only the statistics in the log. The callouts name no run.
std::vector<Callout> FindBreaks(lake::Lake& lake, const lake::ObjectName& name);

}  // namespace mlv::report
