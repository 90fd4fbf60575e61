#include "report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/text.h"

namespace mlv::report {

std::string FormatMinute(int64_t micros) {
  const TimeOfDay time = ToTimeOfDay(FloorModulo(micros, kMicrosPerDay));
  return fmt::format("{} {:02}:{:02}", FormatDate(FloorDivide(micros, kMicrosPerDay)), time.hour, time.minute);
}

std::string FormatShare(int64_t part, int64_t whole) {
  if (whole == 0) return "";
  if (part == 0) return "0%";
  if (part == whole) return "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.1) return "<0.1%";
  return percent > 99.9 ? ">99.9%" : fmt::format("{:.1f}%", percent);
}

std::string FormatDroppedShare(const Totals& totals) {
  return FormatShare(totals.rows_dropped, totals.rows + totals.rows_dropped);
}

std::string FormatChange(std::optional<int64_t> change) {
  if (!change) return "";
  if (*change == 0) return "steady";
  return *change > 0 ? "+" + WithThousands(*change) : "-" + WithThousands(-*change);
}

std::string_view GrainName(Grain grain) {
  constexpr std::array<std::string_view, 4> kNames{"run", "minute", "hour", "day"};
  return kNames.at(static_cast<size_t>(grain));
}

std::string_view StateName(const ViewReport& view) {
  if (!view.exists) return "gone";
  if (view.status == lake::Status::kFailed) return "failing";
  if (view.status == lake::Status::kSkipped) return "skipped";
  return view.status == lake::Status::kCancelled ? "cancelled" : "ok";
}

std::string ShortMessage(const Failure& failure) {
  constexpr size_t kMostBytes = 500;
  if (failure.message.size() <= kMostBytes) return failure.message;
  size_t end = kMostBytes;
  while (end > 0 && IsUtf8Continuation(failure.message[end])) --end;
  return failure.message.substr(0, end) + "…";
}

std::string DescribePeriod(const Period& period) {
  if (period.is_default) return fmt::format("the last {} days", kDefaultDays);
  if (period.from_micros % kMicrosPerDay == 0 && period.until_micros % kMicrosPerDay == 0) {
    return fmt::format("{} to {} UTC", FormatDate(period.from_micros / kMicrosPerDay),
                       FormatDate((period.until_micros / kMicrosPerDay) - 1));
  }
  return fmt::format("{} to {} UTC", FormatMinute(period.from_micros), FormatMinute(period.until_micros));
}

std::string DescribeAbsence(const Report& report) {
  const std::string views = report.selectors.empty() ? "" : fmt::format(" of {}", fmt::join(report.selectors, ", "));
  return fmt::format("no refresh{} is recorded for {}", views, DescribePeriod(report.period));
}

}  // namespace mlv::report
