#pragma once

#include <vector>

#include "report/report.h"

// Orders a report's views and rules by how urgently they need attention.
namespace mlv::report {

/// Puts failing views first, then skipped ones, then the rest by dropped rows, warnings and failures. Views that need
/// no attention come last.
void SortWorstFirst(std::vector<ViewReport>& views);

/// A rule and its view, as pointers into a Report.
struct RankedRule {
  const ViewReport* view = nullptr;
  const RuleReport* rule = nullptr;
};

/// Returns the rules that are violated now or have stopped a refresh. Those that stop one now come first, and then the
/// order is by violations.
std::vector<RankedRule> WorstRules(const Report& report);

}  // namespace mlv::report
