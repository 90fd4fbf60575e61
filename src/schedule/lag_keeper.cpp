#include "schedule/lag_keeper.h"

#include <algorithm>
#include <utility>

#include "base/calendar.h"
#include "base/duration.h"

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

}  // namespace

int64_t LagKeeper::Kept::DueMicros() const {
  const int64_t patience = std::min(lag_micros / 2, lag_micros - (run_micros * 3 / 2));
  return (has_new_commit ? asked_micros : std::max(fresh_micros, asked_micros)) + patience;
}

void LagKeeper::FindViews(LakePoll& poll, int64_t now_micros) {
  const std::map<lake::ObjectName, int64_t> lags = FindTargetLags(poll);
  std::erase_if(kept_, [&](const auto& entry) { return !lags.contains(entry.first); });
  for (const auto& [view, seconds] : lags) {
    const std::set<lake::ObjectName> steps = poll.Select({SelectorOfLag(view)});
    const int64_t lag = seconds * kMicrosPerSecond;
    Kept& kept = kept_.try_emplace(view, Kept{.fresh_micros = now_micros - (lag / 2)}).first->second;
    kept.lag_micros = lag;
    kept.steps = steps;
    kept.inputs.clear();
    for (const lake::ObjectPtr& input : poll.WatchInputs(steps)) kept.inputs.insert(input->name);
  }
}

std::vector<notify::MissedLag> LagKeeper::Look(LakePoll& poll, int64_t now_micros) {
  std::vector<notify::MissedLag> missed;
  pipeline::RunRequest request{.origin = lake::RunOrigin{.trigger = lake::RunTrigger::kLag}};
  std::set<lake::ObjectName> steps;
  std::vector<Kept*> asking;
  for (auto& [view, kept] : kept_) {
    // The clock may have been set back.
    kept.fresh_micros = std::min(kept.fresh_micros, now_micros);
    kept.asked_micros = std::min(kept.asked_micros, now_micros);
    if (NeedsRun(poll, kept, now_micros)) {
      request.selectors.push_back(SelectorOfLag(view));
      steps.insert(kept.steps.begin(), kept.steps.end());
      asking.push_back(&kept);
    }
    if (now_micros - kept.fresh_micros > kept.lag_micros)
      missed.push_back({view, kept.lag_micros / kMicrosPerSecond, (now_micros - kept.fresh_micros) / kMicrosPerSecond});
  }
  if (asking.empty()) return missed;
  const std::string run_id = queue_.Submit(request, {steps.begin(), steps.end()}, now_micros);
  for (Kept* kept : asking) kept->run_id = run_id;
  return missed;
}

void LagKeeper::NoteCommits(const std::set<lake::ObjectName>& tables, int64_t now_micros) {
  for (auto& [view, kept] : kept_) {
    if (std::ranges::find_first_of(tables, kept.inputs) == tables.end()) continue;
    if (std::exchange(kept.is_current, false)) kept.fresh_micros = now_micros;
    kept.has_new_commit = true;
  }
}

std::optional<int64_t> LagKeeper::NextLook() const {
  std::optional<int64_t> next;
  for (const auto& [view, kept] : kept_) {
    if (kept.has_new_commit && !queue_.Has(kept.run_id)) next = std::min(kept.DueMicros(), next.value_or(INT64_MAX));
  }
  return next;
}

std::optional<int64_t> LagKeeper::ShortestLagMicros() const {
  std::optional<int64_t> shortest;
  for (const auto& [view, kept] : kept_) shortest = std::min(kept.lag_micros, shortest.value_or(INT64_MAX));
  return shortest;
}

bool LagKeeper::NeedsRun(LakePoll& poll, Kept& kept, int64_t now_micros) {
  if (now_micros < kept.DueMicros() || queue_.Has(kept.run_id)) return false;
  kept.has_new_commit = false;
  const std::set<lake::ObjectName>& steps = kept.steps;
  const auto is_task = [&](const lake::ObjectName& step) {
    return poll.graph().Get(step).kind == lake::ObjectKind::kTask;
  };
  // The view may have been dropped since it was found.
  const auto is_gone = [&](const lake::ObjectName& step) { return !is_task(step) && !poll.catalog().Find(step); };
  kept.is_current = std::ranges::any_of(steps, is_gone) || poll.AreUpToDate(steps, now_micros);
  if (kept.is_current) {
    kept.fresh_micros = now_micros;
    return false;
  }
  const std::string sources = poll.Fingerprint(steps);
  if (kept.is_stuck && sources == kept.sources && std::ranges::none_of(steps, is_task)) return false;
  kept.sources = sources;
  kept.asked_micros = now_micros;
  return true;
}

void LagKeeper::NoteEnd(const EndedRun& ended) {
  const lake::RunResult& run = ended.result;
  const bool may_pass = std::ranges::any_of(run.views, [](const lake::ViewResult& step) {
    return step.error && (IsTransient(*step.error) || step.status == lake::Status::kCancelled);
  });
  for (const lake::ViewResult& step : run.views) {
    const auto kept = kept_.find(step.name);
    // Only the view's own run counts, since another run may have left out what is upstream.
    if (kept == kept_.end() || kept->second.run_id != run.run_id) continue;
    kept->second.is_stuck = step.status != lake::Status::kCompleted && !may_pass;
    if (step.status != lake::Status::kCompleted) continue;
    kept->second.fresh_micros = kept->second.asked_micros;
    kept->second.is_current = !kept->second.has_new_commit;
    kept->second.run_micros = run.duration_ms * kMicrosPerMilli;
  }
}

}  // namespace mlv::schedule
