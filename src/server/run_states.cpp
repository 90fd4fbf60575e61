#include "server/run_states.h"

#include <algorithm>

#include "base/text.h"

namespace mlv::server {
namespace {

/// How many of the ledger's newest runs are checked for duplicates. More cannot end while one run leaves the queue.
constexpr int64_t kJustEnded = 100;

RunState StateOfQueued(const schedule::QueuedRun& queued) {
  RunState state{.phase = queued.has_started ? Phase::kRunning : Phase::kQueued};
  state.run = {.run_id = queued.run_id, .origin = queued.request.origin, .started_micros = queued.queued_micros};
  state.waiting = queued.steps;
  return state;
}

// A run moves from the queue to the live runs to the ledger, and enters each before it leaves the one before. Reading
// them in that order misses no run, but may find one twice.
std::vector<RunState> ReadQueuedAndLive(Api& api) {
  std::vector<schedule::QueuedRun> queue = api.service().Queue();
  std::vector<RunState> states;
  for (runs::RunProgress& live : runs::ReadLiveRuns(api.lake())) {
    if (const auto queued = std::ranges::find(queue, live.run.run_id, &schedule::QueuedRun::run_id);
        queued != queue.end()) {
      if (live.run.views.empty() && live.running.empty() && live.waiting.empty()) live.waiting = queued->steps;
      queue.erase(queued);
    }
    states.push_back({std::move(live), Phase::kRunning});
  }
  for (const schedule::QueuedRun& queued : queue) states.push_back(StateOfQueued(queued));
  return states;
}

void RemoveEnded(std::vector<RunState>& states, const std::vector<runs::RunSummary>& ended) {
  std::erase_if(states, [&](const RunState& state) {
    return std::ranges::find(ended, state.run.run_id, &runs::RunSummary::run_id) != ended.end();
  });
}

}  // namespace

std::vector<RunState> ReadPendingRuns(Api& api) {
  std::vector<RunState> states = ReadQueuedAndLive(api);
  if (!states.empty()) RemoveEnded(states, api.ReadRuns(kJustEnded));
  return states;
}

RunState FindRun(Api& api, std::string_view id) {
  std::vector<RunState> states = ReadPendingRuns(api);
  std::erase_if(states, [start = ToLower(id)](const RunState& state) { return !state.run.run_id.starts_with(start); });
  if (states.size() == 1) return std::move(states.front());
  const Permit permit(api.readers());
  return {{.run = runs::ReadRun(api.lake(), id)}, Phase::kEnded};
}

std::string CancelPendingRun(Api& api, std::string_view id) {
  const RunState state = FindRun(api, id);
  if (state.phase != Phase::kEnded && api.service().Cancel(state.run.run_id)) return state.run.run_id;
  throw Refusal(409, "MLV_RUN_ENDED", fmt::format("the run {} has already ended", Quote(state.run.run_id)));
}

RunListing ListingOf(const RunState& state) {
  return {runs::Summarize(state.run), state.phase, std::ssize(state.running) + std::ssize(state.waiting)};
}

RunPage ReadRunPage(Api& api, int64_t limit, std::optional<int64_t> before_micros, std::optional<lake::Status> status) {
  std::vector<RunState> pending = before_micros || status ? std::vector<RunState>() : ReadQueuedAndLive(api);
  std::vector<runs::RunSummary> ended =
      api.ReadRuns(before_micros ? limit + 1 : std::max(limit + 1, kJustEnded), before_micros, status);
  RemoveEnded(pending, ended);
  RunPage page;
  if (std::ssize(ended) > limit) {
    ended.resize(static_cast<size_t>(limit));
    page.next_micros = ended.back().started_micros;
  }
  std::ranges::reverse(pending);
  for (const RunState& state : pending) page.runs.push_back(ListingOf(state));
  for (runs::RunSummary& run : ended) page.runs.push_back({std::move(run)});
  return page;
}

}  // namespace mlv::server
