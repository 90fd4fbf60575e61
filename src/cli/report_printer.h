#pragma once

#include "report/report.h"

namespace mlv::cli {

/// Prints the headline, the worst views and rules, and the newest failures. The report must have views.
void PrintReportSummary(const report::Report& report);
/// Prints a row for each rule of each view, and one for each view without rules.
void PrintReportCsv(const report::Report& report);

}  // namespace mlv::cli
