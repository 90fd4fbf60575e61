#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace mlv::report {

/// Returns the console's quality page as one self-contained HTML document, with the report inside it.
std::string ReportPage(const Report& report);

/// Returns that document with a placeholder for the report. The build generates this function from web/src/report.tsx.
std::string_view PageTemplate();

}  // namespace mlv::report
