#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "report/report.h"

// The phrases and formats that the terminal's report and the HTML page share.
namespace mlv::report {

/// Formats an instant in UTC, as in "2026-05-01 08:30".
std::string FormatMinute(int64_t micros);
/// Formats a percentage, as in "9.4%". It never rounds to "0%" or "100%", and returns "" if `whole` is 0.
std::string FormatShare(int64_t part, int64_t whole);
/// Formats the dropped rows as a share of all rows of the query.
std::string FormatDroppedShare(const Totals& totals);
/// Returns a text such as "+1,851", "-3" or "steady", or "" if the change is not known.
std::string FormatChange(std::optional<int64_t> change);

/// Returns "run", "minute", "hour" or "day".
std::string_view GrainName(Grain grain);
/// Returns "failing", "skipped", "cancelled", "ok", or "gone" for a view that does not exist.
std::string_view StateName(const ViewReport& view);

/// Returns a failure's message, truncated if it would crowd out the others.
std::string ShortMessage(const Failure& failure);
/// Returns "the last 30 days" for the default period, and otherwise its two ends.
std::string DescribePeriod(const Period& period);
/// Explains why a report has no views. The text starts in lower case, and has no full stop.
std::string DescribeAbsence(const Report& report);

}  // namespace mlv::report
