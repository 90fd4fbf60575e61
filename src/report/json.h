#pragma once

#include "base/json.h"
#include "report/report.h"

namespace mlv::report {

/// Returns the object that docs/report.md describes. Scripts depend on it: add keys, and never change one.
Json ReportJson(const Report& report);

Json WorstRulesJson(const Report& report);

}  // namespace mlv::report
