#pragma once

#include <string>
#include <string_view>

#include "report/report.h"

namespace mlv::report {

/// The console's quality page as one HTML document, with the report inside it. It loads nothing else.
std::string ReportPage(const Report& report);

/// The same document with a placeholder for the report. The build generates this function from web/src/report.tsx.
std::string_view PageTemplate();

}  // namespace mlv::report
