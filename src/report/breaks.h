#pragma once

#include <vector>

#include "report/callouts.h"

namespace mlv::report {

/// Where the last change of a table or a view took its number of rows, or a column's share of NULLs, far from what its
/// earlier changes did. It reads only the statistics in the log. The callouts name no run.
std::vector<Callout> FindBreaks(lake::Lake& lake, const lake::ObjectName& name);

}  // namespace mlv::report
