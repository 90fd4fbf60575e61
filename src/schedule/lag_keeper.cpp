#include "schedule/lag_keeper.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"
#include "base/duration.h"
#include "base/error_code.h"

namespace mlv::schedule {
namespace {

std::string SelectorOfLag(const lake::ObjectName& view) { return "+" + view.ToSql(); }

// Another program may have stored an invalid duration, which must not stop the other views.
std::map<lake::ObjectName, int64_t> FindTargetLags(LakePoll& poll) {
  std::map<lake::ObjectName, int64_t> lags;
  for (const lake::ObjectPtr& view : poll.catalog().List()) {
    const auto lag = view->properties.find(lake::kTargetLagProperty);
    if (view->kind != lake::ObjectKind::kMaterializedView || lag == view->properties.end()) continue;
    if (const std::optional<int64_t> seconds = ParseDuration(lag->second)) lags[view->name] = *seconds;
  }
  return lags;
}

std::map<lake::ObjectName, delta::Version> VersionsOfViews(LakePoll& poll, const std::set<lake::ObjectName>& steps) {
  std::map<lake::ObjectName, delta::Version> versions;
  for (const lake::ObjectName& step : steps) {
    if (const lake::ObjectPtr view = poll.catalog().Find(step); view && view->snapshot)
      versions[step] = view->snapshot->version();
  }
  return versions;
}

// A run that could not select its steps has lost one of its views while it waited, which says nothing of the others.
std::vector<lake::ObjectName> LastingFailures(const lake::RunResult& run, const std::set<lake::ObjectName>& steps) {
  std::vector<lake::ObjectName> failed;
  for (const lake::ViewResult& step : run.views) {
    if (HasLastingFailure(step) && steps.contains(step.name) && step.error->code() != ErrorCode::kSelectedNotFound)
      failed.push_back(step.name);
  }
  return failed;
}

}  // namespace

int64_t LagKeeper::TrackedView::DueMicros() const {
  const int64_t patience = std::min(lag_micros / 2, lag_micros - (run_micros * 3 / 2));
  return (has_new_commit ? asked_micros : std::max(fresh_micros, asked_micros)) + patience;
}

void LagKeeper::FindViews(LakePoll& poll, int64_t now_micros) {
  const std::map<lake::ObjectName, int64_t> lags = FindTargetLags(poll);
  std::erase_if(tracked_, [&](const auto& entry) { return !lags.contains(entry.first); });
  for (const auto& [view, seconds] : lags) {
    const std::set<lake::ObjectName> steps = poll.Select({SelectorOfLag(view)});
    const int64_t lag = seconds * kMicrosPerSecond;
    TrackedView& tracked =
        tracked_.try_emplace(view, TrackedView{.fresh_micros = now_micros - (lag / 2)}).first->second;
    tracked.lag_micros = lag;
    tracked.steps = steps;
    tracked.inputs.clear();
    for (const lake::ObjectPtr& input : poll.WatchInputs(steps)) tracked.inputs.insert(input->name);
  }
}

std::vector<notify::MissedLag> LagKeeper::Poll(LakePoll& poll, int64_t now_micros) {
  std::vector<notify::MissedLag> missed;
  pipeline::RunRequest request{.origin = lake::RunOrigin{.trigger = lake::RunTrigger::kLag}};
  std::set<lake::ObjectName> steps;
  std::vector<TrackedView*> asking;
  for (auto& [view, tracked] : tracked_) {
    // The clock may have been set back.
    tracked.fresh_micros = std::min(tracked.fresh_micros, now_micros);
    tracked.asked_micros = std::min(tracked.asked_micros, now_micros);
    if (NeedsRun(poll, tracked, now_micros)) {
      request.selectors.push_back(SelectorOfLag(view));
      steps.insert(tracked.steps.begin(), tracked.steps.end());
      asking.push_back(&tracked);
    }
    if (now_micros - tracked.fresh_micros > tracked.lag_micros)
      missed.push_back(
          {view, tracked.lag_micros / kMicrosPerSecond, (now_micros - tracked.fresh_micros) / kMicrosPerSecond});
  }
  if (asking.empty()) return missed;
  const std::string run_id = queue_.Submit(request, {steps.begin(), steps.end()}, now_micros);
  for (TrackedView* tracked : asking) tracked->run_id = run_id;
  return missed;
}

void LagKeeper::NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros) {
  for (auto& [view, tracked] : tracked_) {
    if (std::ranges::find_first_of(tables, tracked.inputs) == tables.end()) continue;
    if (std::exchange(tracked.is_current, false)) tracked.fresh_micros = now_micros;
    tracked.has_new_commit = true;
  }
}

std::optional<int64_t> LagKeeper::NextPoll() const {
  std::optional<int64_t> next;
  for (const auto& [view, tracked] : tracked_) {
    if (tracked.has_new_commit && !queue_.Has(tracked.run_id))
      next = std::min(tracked.DueMicros(), next.value_or(INT64_MAX));
  }
  return next;
}

std::optional<int64_t> LagKeeper::ShortestLagMicros() const {
  std::optional<int64_t> shortest;
  for (const auto& [view, tracked] : tracked_) shortest = std::min(tracked.lag_micros, shortest.value_or(INT64_MAX));
  return shortest;
}

bool LagKeeper::NeedsRun(LakePoll& poll, TrackedView& tracked, int64_t now_micros) {
  if (now_micros < tracked.DueMicros() || queue_.Has(tracked.run_id)) return false;
  tracked.has_new_commit = false;
  const std::set<lake::ObjectName>& steps = tracked.steps;
  const auto is_task = [&](const lake::ObjectName& step) {
    return poll.graph().Get(step).kind == lake::ObjectKind::kTask;
  };
  // The view may have been dropped since it was found.
  const auto is_gone = [&](const lake::ObjectName& step) { return !is_task(step) && !poll.catalog().Find(step); };
  tracked.is_current = std::ranges::any_of(steps, is_gone) || poll.AreUpToDate(steps, now_micros);
  if (tracked.is_current) {
    tracked.fresh_micros = now_micros;
    return false;
  }
  const std::string sources = poll.Fingerprint(steps);
  std::map<lake::ObjectName, delta::Version> versions = VersionsOfViews(poll, steps);
  // A view that failed and has a new version since was mended by another run.
  const bool is_stuck = std::ranges::any_of(
      tracked.stuck_steps, [&](const lake::ObjectName& step) { return versions[step] == tracked.versions[step]; });
  if (is_stuck && sources == tracked.sources && std::ranges::none_of(steps, is_task)) return false;
  tracked.sources = sources;
  tracked.versions = std::move(versions);
  tracked.asked_micros = now_micros;
  return true;
}

void LagKeeper::NoteEnd(const EndedRun& ended) {
  const lake::RunResult& run = ended.result;
  for (const lake::ViewResult& step : run.views) {
    const auto tracked = tracked_.find(step.name);
    // Only the view's own run counts, since another run may have left out what is upstream.
    if (tracked == tracked_.end() || tracked->second.run_id != run.run_id) continue;
    tracked->second.stuck_steps = LastingFailures(run, tracked->second.steps);
    if (step.status != lake::Status::kCompleted) continue;
    tracked->second.fresh_micros = tracked->second.asked_micros;
    tracked->second.is_current = !tracked->second.has_new_commit;
    tracked->second.run_micros = run.duration_ms * kMicrosPerMilli;
  }
}

}  // namespace mlv::schedule
