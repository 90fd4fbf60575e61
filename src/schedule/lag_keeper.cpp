#include "schedule/lag_keeper.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/duration.h"

namespace mlv::schedule {
namespace {

std::string SelectorOfLag(const lake::ObjectName& view) { return "+" + view.ToSql(); }

// Another program may have set a value that means nothing, which must not stop the other views.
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

std::vector<notify::MissedLag> LagKeeper::Look(LakePoll& poll, int64_t now_micros) {
  const std::map<lake::ObjectName, int64_t> lags = FindTargetLags(poll);
  std::erase_if(kept_, [&](const auto& entry) { return !lags.contains(entry.first); });
  std::vector<notify::MissedLag> missed;
  pipeline::RunRequest request{.origin = lake::RunOrigin{.trigger = lake::RunTrigger::kLag}};
  std::vector<Kept*> asking;
  for (const auto& [view, seconds] : lags) {
    const int64_t lag = seconds * kMicrosPerSecond;
    Kept& kept = kept_.try_emplace(view, Kept{.fresh_micros = now_micros - (lag / 2)}).first->second;
    // The clock may have been set back.
    kept.fresh_micros = std::min(kept.fresh_micros, now_micros);
    kept.asked_micros = std::min(kept.asked_micros, now_micros);
    if (NeedsRun(poll, view, lag, kept, now_micros)) {
      request.selectors.push_back(SelectorOfLag(view));
      asking.push_back(&kept);
    }
    if (now_micros - kept.fresh_micros > lag)
      missed.push_back({view, seconds, (now_micros - kept.fresh_micros) / kMicrosPerSecond});
  }
  if (asking.empty()) return missed;
  const std::set<lake::ObjectName> steps = poll.Select(request.selectors);
  const std::string run_id = queue_.Submit(request, {steps.begin(), steps.end()}, now_micros);
  for (Kept* kept : asking) kept->run_id = run_id;
  return missed;
}

bool LagKeeper::NeedsRun(LakePoll& poll, const lake::ObjectName& view, int64_t lag_micros, Kept& kept,
                         int64_t now_micros) {
  const int64_t patience = std::min(lag_micros / 2, lag_micros - (kept.run_micros * 3 / 2));
  if (now_micros - std::max(kept.fresh_micros, kept.asked_micros) < patience || queue_.Has(kept.run_id)) return false;
  const std::set<lake::ObjectName> steps = poll.Select({SelectorOfLag(view)});
  if (poll.AreUpToDate(steps, now_micros)) {
    kept.fresh_micros = now_micros;
    return false;
  }
  const auto is_task = [&](const lake::ObjectName& step) {
    return poll.graph().Get(step).kind == lake::ObjectKind::kTask;
  };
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
    // Another run may have left out what is upstream.
    if (kept == kept_.end() || kept->second.run_id != run.run_id) continue;
    kept->second.is_stuck = step.status != lake::Status::kCompleted && !may_pass;
    if (step.status != lake::Status::kCompleted) continue;
    kept->second.fresh_micros = kept->second.asked_micros;
    kept->second.run_micros = run.duration_ms * kMicrosPerMilli;
  }
}

}  // namespace mlv::schedule
