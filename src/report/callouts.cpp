#include "report/callouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "report/breaks.h"
#include "report/period_reader.h"

namespace mlv::report {
namespace {

using Refreshes = std::vector<const runs::ViewEntry*>;

/// Only failures among this many recent attempts count, so that old ones are forgotten.
constexpr size_t kRecentAttempts = 10;
constexpr int64_t kRepeatedFailures = 3;
/// Durations are compared as medians of at least three, so that one slow refresh is not a slowdown.
constexpr size_t kRecentDurations = 3;
constexpr size_t kEarlierDurations = 20;
constexpr int64_t kLeastSlowdownMillis = 1000;
/// This many rebuilds in a row make a callout. One is normal, since a view's first refresh is always full.
constexpr size_t kRebuildsInRow = 4;

template <typename Test>
Refreshes LastOf(const Refreshes& refreshes, size_t count, Test test) {
  Refreshes chosen;
  for (const runs::ViewEntry* entry : refreshes) {
    if (test(entry->view)) chosen.push_back(entry);
  }
  if (chosen.size() > count) chosen.erase(chosen.begin(), chosen.end() - static_cast<ptrdiff_t>(count));
  return chosen;
}

bool HasFailed(const lake::ViewResult& view) { return view.status == lake::Status::kFailed; }

bool DidWork(const lake::ViewResult& view) {
  return view.status == lake::Status::kCompleted && view.policy != lake::Policy::kNone;
}

Callout CalloutAt(CalloutKind kind, const runs::ViewEntry& last, std::string message) {
  return {.kind = kind, .view = last.view.name, .message = std::move(message), .run_id = last.run_id};
}

std::optional<Callout> FindRepeatedFailure(const Refreshes& refreshes) {
  const Refreshes attempts = LastOf(refreshes, kRecentAttempts, [](const lake::ViewResult& view) {
    return HasFailed(view) || view.status == lake::Status::kCompleted;
  });
  const Refreshes failures = LastOf(attempts, kRecentAttempts, HasFailed);
  if (std::ssize(failures) < kRepeatedFailures) return std::nullopt;
  const std::optional<Error>& error = failures.back()->view.error;
  return CalloutAt(CalloutKind::kRepeatedFailure, *failures.back(),
                   fmt::format("{} of its last {} refreshes failed{}", failures.size(), attempts.size(),
                               error ? fmt::format(", the last with {}", ErrorCodeName(error->code())) : ""));
}

int64_t MedianMillis(std::span<const runs::ViewEntry* const> refreshes) {
  std::vector<int64_t> durations;
  for (const runs::ViewEntry* entry : refreshes) durations.push_back(entry->view.duration_ms);
  std::ranges::sort(durations);
  return durations[durations.size() / 2];
}

// Only refreshes of the same policy are compared, since a rebuild is always slower than an increment.
std::optional<Callout> FindSlowdown(const Refreshes& refreshes) {
  const Refreshes last = LastOf(refreshes, 1, DidWork);
  if (last.empty()) return std::nullopt;
  const Refreshes alike = LastOf(refreshes, kEarlierDurations + kRecentDurations, [&](const lake::ViewResult& view) {
    return DidWork(view) && view.policy == last.back()->view.policy;
  });
  if (alike.size() < 2 * kRecentDurations) return std::nullopt;
  const int64_t earlier = MedianMillis(std::span(alike).first(alike.size() - kRecentDurations));
  const int64_t recent = MedianMillis(std::span(alike).last(kRecentDurations));
  if (recent < 2 * earlier || recent - earlier < kLeastSlowdownMillis) return std::nullopt;
  return CalloutAt(CalloutKind::kSlowdown, *alike.back(),
                   fmt::format("a refresh now takes {:.1f} s, and used to take {:.1f} s",
                               static_cast<double>(recent) / 1000, static_cast<double>(earlier) / 1000));
}

std::optional<Callout> FindRebuilds(const Refreshes& refreshes) {
  const Refreshes last = LastOf(refreshes, kRebuildsInRow, DidWork);
  const auto is_rebuild = [](const lake::ViewResult& view) { return view.policy == lake::Policy::kFull; };
  if (LastOf(last, kRebuildsInRow, is_rebuild).size() < kRebuildsInRow) return std::nullopt;
  return CalloutAt(CalloutKind::kAlwaysRebuilds, *last.back(),
                   fmt::format("it was rebuilt the last {} times that it had work to do; the last reason: {}",
                               kRebuildsInRow, last.back()->view.reason));
}

/// Checking a view means reading some of its old versions, so only the views that changed most recently are checked.
std::vector<Callout> FindBreaksOfLatest(lake::Lake& lake, std::vector<runs::ViewEntry> entries) {
  constexpr size_t kMostViews = 100;
  std::ranges::sort(entries, std::greater(), [](const runs::ViewEntry& entry) { return entry.view.started_micros; });
  std::set<lake::ObjectName> seen;
  std::vector<Callout> callouts;
  for (const runs::ViewEntry& entry : entries) {
    if (seen.size() == kMostViews || !entry.view.HasWritten() || !seen.insert(entry.view.name).second) continue;
    for (Callout& callout : FindBreaks(lake, entry.view.name))
      callouts.emplace_back(std::move(callout)).run_id = entry.run_id;
  }
  return callouts;
}

}  // namespace

std::string_view CalloutName(CalloutKind kind) {
  constexpr std::array<std::string_view, 5> kNames{"repeated_failure", "slowdown", "always_rebuilds", "row_count",
                                                   "null_share"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<Callout> FindCallouts(std::span<const runs::ViewEntry> entries) {
  std::map<lake::ObjectName, Refreshes> by_view;
  for (const runs::ViewEntry& entry : entries) by_view[entry.view.name].push_back(&entry);
  std::vector<Callout> callouts;
  for (const auto find : {FindRepeatedFailure, FindSlowdown, FindRebuilds}) {
    for (const auto& [name, refreshes] : by_view) {
      if (std::optional<Callout> callout = find(refreshes)) callouts.push_back(std::move(*callout));
    }
  }
  return callouts;
}

std::vector<Callout> ReadCallouts(lake::Lake& lake, const Report& report) {
  std::set<lake::ObjectName> views;
  for (const ViewReport& view : report.views) {
    if (view.exists) views.insert(view.name);
  }
  constexpr size_t kMostLookedAt = std::max({kRecentAttempts, kEarlierDurations + kRecentDurations, kRebuildsInRow});
  const std::vector<runs::ViewEntry> entries =
      PeriodReader(lake, views).ReadLatestOfEachKind(report.period, kMostLookedAt);
  return Concatenate(FindCallouts(entries), FindBreaksOfLatest(lake, entries));
}

}  // namespace mlv::report
