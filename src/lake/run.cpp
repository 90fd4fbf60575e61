#include "lake/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "lake/definition.h"
#include "lake/record_json.h"

namespace mlv::lake {
namespace {

constexpr std::array<std::string_view, 4> kStatusNames{"Completed", "Failed", "Skipped", "Cancelled"};
constexpr std::array<std::string_view, 3> kPolicyNames{"FullRefresh", "IncrementalRefresh", "NoRefresh"};

constexpr std::array<std::string_view, 9> kRunTriggerNames{"refresh",  "create", "apply", "rollback", "api",
                                                           "schedule", "lag",    "retry", "erase"};

template <typename Enumeration>
std::optional<Enumeration> FindEnumerator(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enumeration>(found - names.begin());
}

}  // namespace

std::string_view StatusName(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }

std::string_view PolicyName(Policy policy) { return kPolicyNames.at(static_cast<size_t>(policy)); }

std::optional<Status> FindStatus(std::string_view name) { return FindEnumerator<Status>(kStatusNames, name); }

std::optional<Policy> FindPolicy(std::string_view name) { return FindEnumerator<Policy>(kPolicyNames, name); }

std::string_view TriggerName(RunTrigger trigger) { return kRunTriggerNames.at(static_cast<size_t>(trigger)); }

RunTrigger TriggerNamed(std::string_view name) {
  return FindEnumerator<RunTrigger>(kRunTriggerNames, name).value_or(RunTrigger::kRefresh);
}

void ViewResult::Warn(std::string with_values, std::string without_values) {
  warnings.push_back(is_sensitive ? without_values : std::move(with_values));
  recorded_warnings[warnings.back()] = std::move(without_values);
}

std::vector<std::string> ViewResult::WarningsWithoutValues() const {
  std::vector<std::string> recorded = warnings;
  for (std::string& warning : recorded) {
    if (const auto found = recorded_warnings.find(warning); found != recorded_warnings.end()) warning = found->second;
  }
  return recorded;
}

void ViewResult::MarkFailed(const Error& cause) {
  const bool cancelled = cause.code() == ErrorCode::kCancelled;
  status = cancelled ? Status::kCancelled : Status::kFailed;
  message = cancelled ? "The refresh was cancelled." : "The refresh failed.";
  error = is_sensitive ? WithholdValues(cause) : cause;
  rows_inserted = 0;
  rows_deleted = 0;
  files_processed = 0;
  // The warnings are about rows that were not published.
  warnings.clear();
}

void ViewResult::MarkUnpublished(std::string_view because) {
  const std::string cause = fmt::format("it was not published, because {}", because);
  *this = {.name = name,
           .status = Status::kSkipped,
           .reason = cause,
           .started_micros = started_micros,
           .duration_ms = duration_ms,
           .message = "The run publishes all its views or none, so this one was skipped.",
           .error = Error(ErrorCode::kNotPublished, cause)};
}

int64_t SumOf(const std::vector<Violations>& violations) {
  int64_t total = 0;
  for (const Violations& entry : violations) total += entry.count;
  return total;
}

int64_t ViewResult::TotalViolations() const { return SumOf(violations); }

std::string ViewResult::ViolationsJson() const { return EncodeViolations(violations); }

}  // namespace mlv::lake
