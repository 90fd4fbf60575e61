#include "lake/ages.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/duration.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/log.h"
#include "delta/properties.h"
#include "lake/lake.h"

namespace mlv::lake {
namespace {

std::optional<int64_t> DurationProperty(const delta::Properties& properties, const char* key) {
  const auto found = properties.find(key);
  if (found == properties.end()) return std::nullopt;
  if (const std::optional<int64_t> seconds = ParseDuration(found->second); seconds > 0) return seconds;
  throw Error(ErrorCode::kInvalidProperty, fmt::format("{} must be a time such as '15 minutes' or '2 days', not {}",
                                                       key, QuoteString(found->second)));
}

/// Returns the time of the last commit that changed rows, which compaction and new properties do not. If the log has no
/// such commit any more, its oldest commit counts.
int64_t LastChangeMillis(Lake& lake, const delta::Snapshot& table) {
  const delta::Log log(table.location(), lake.database());
  int64_t millis = table.timestamp();
  for (delta::Version version = table.version(); version >= 0; --version) {
    const auto commits = log.ReadCommits(version, version);
    if (!commits) break;
    millis = commits->front().timestamp;
    if (commits->front().actions.ChangesRows()) break;
  }
  return millis;
}

}  // namespace

std::optional<int64_t> TargetLagOf(const delta::Properties& view) { return DurationProperty(view, kTargetLagProperty); }

std::optional<int64_t> MaxAgeOf(const delta::Properties& source) { return DurationProperty(source, kMaxAgeProperty); }

std::optional<SourceAge> AgeOf(Lake& lake, const Object& source, int64_t now_micros) {
  // Another program may have set an invalid value, which is ignored here.
  const auto max_age = ParseDuration(delta::PropertyText(source.properties, kMaxAgeProperty));
  if (!max_age || !source.snapshot) return std::nullopt;
  const int64_t changed = LastChangeMillis(lake, *source.snapshot) * kMicrosPerMilli;
  return SourceAge{.name = source.name,
                   .max_age = *max_age,
                   .changed_micros = changed,
                   .is_overdue = now_micros - changed > *max_age * kMicrosPerSecond};
}

std::string DescribeOverdue(const SourceAge& age, int64_t now_micros) {
  return fmt::format("its rows last changed {} ago, and may get {} old",
                     FormatRoughly((now_micros - age.changed_micros) / kMicrosPerSecond), FormatDuration(age.max_age));
}

}  // namespace mlv::lake
