#include "schedule/service.h"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/append.h"
#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "notify/alerts.h"
#include "refresh/listing.h"
#include "runs/journal.h"
#include "runs/ledger.h"
#include "runs/run_progress.h"
#include "schedule/poll_timer.h"
#include "schedule/process_launcher.h"
#include "schedule/scheduler.h"

namespace mlv::schedule {

struct Service::State {
  State(const lake::LakeOptions& lake_options, ServiceOptions service_options)
      : options(std::move(service_options)),
        lake(lake_options),
        launcher(lake, options.program),
        queue(launcher, std::chrono::microseconds(options.retry_delay).count()),
        scheduler(lake, queue) {}

  void RunScheduler(const std::stop_token& stop);
  void NoteCommits(const std::set<lake::ObjectName>& tables);
  PollScope ChoosePollScope(int64_t now_micros);
  void WatchTables(const SeenTables& tables);
  void Report(TickResult tick);
  void SendAlerts(const std::stop_token& stop);

  ServiceOptions options;
  lake::Lake lake;
  ProcessLauncher launcher;
  RunQueue queue;
  Scheduler scheduler;
  std::atomic<bool> fires_schedules = false;
  /// The runs and errors that have been logged, so that they are not logged again at every tick.
  std::set<std::string> started_runs;
  std::set<std::string> known_faults;

  PollTimer lake_timer{options.poll};
  PollTimer sources_timer{options.poll};

  std::mutex mutex;
  std::condition_variable_any changed;
  bool must_poll = true;
  bool has_request = false;
  std::set<lake::ObjectName> committed;
  /// The work of the thread that sends alerts. It is a separate thread, since a slow webhook must not delay a schedule.
  std::vector<lake::RunResult> runs_to_alert;
  std::optional<std::vector<notify::MissedLag>> lags_to_alert;

  CommitWatch watch{[this](const std::set<lake::ObjectName>& tables) { NoteCommits(tables); }};
  std::jthread alert_thread;
  std::jthread scheduler_thread;
};

void Service::State::NoteCommits(const std::set<lake::ObjectName>& tables) {
  const std::scoped_lock lock(mutex);
  committed.insert(tables.begin(), tables.end());
  changed.notify_all();
}

PollScope Service::State::ChoosePollScope(int64_t now_micros) {
  std::unique_lock lock(mutex);
  const bool was_woken = std::exchange(must_poll, false);
  const std::set<lake::ObjectName> tables = std::exchange(committed, {});
  has_request = false;
  lock.unlock();
  if (!tables.empty()) scheduler.NoteCommits(tables, now_micros);
  if (was_woken || lake_timer.IsDue()) return PollScope::kLake;
  const bool is_wanted = !tables.empty() || scheduler.NextPoll().value_or(INT64_MAX) <= now_micros;
  return is_wanted || sources_timer.IsDue() ? PollScope::kSources : PollScope::kNone;
}

void Service::State::WatchTables(const SeenTables& tables) {
  constexpr int64_t kPollsPerLag = 4;
  const std::chrono::microseconds share(scheduler.ShortestLagMicros().value_or(INT64_MAX) / kPollsPerLag);
  const auto pause = std::min(options.poll, std::chrono::ceil<std::chrono::milliseconds>(share));
  watch.Watch(tables, std::max(pause, std::chrono::milliseconds(1)));
}

void Service::State::RunScheduler(const std::stop_token& stop) {
  using std::chrono::milliseconds;
  while (!stop.stop_requested()) {
    const Stopwatch stopwatch;
    const int64_t now_micros = NowMicros();
    const PollScope scope = ChoosePollScope(now_micros);
    TickResult tick = scheduler.Tick(now_micros, scope);
    if (scope == PollScope::kLake) sources_timer.Restart();
    if (scope != PollScope::kNone)
      (scope == PollScope::kLake ? lake_timer : sources_timer).NotePoll(stopwatch.ElapsedMillis());
    if (tick.watched) WatchTables(*tick.watched);
    Report(std::move(tick));

    const bool is_busy = std::ranges::count(queue.List(), true, &QueuedRun::has_started) > 0;
    const int64_t until_poll = (scheduler.NextPoll().value_or(INT64_MAX) - NowMicros()) / kMicrosPerMilli;
    const milliseconds pause(std::clamp<int64_t>(until_poll + 1, 1, is_busy ? 10 : 200));
    std::unique_lock lock(mutex);
    changed.wait_for(lock, stop, std::min(options.poll, pause),
                     [&] { return must_poll || has_request || !committed.empty(); });
  }
  // The scheduler is not told that these runs end, so the next scheduler finds that they were cut short.
  queue.Close();
  while (!queue.List().empty()) {
    Report({.ended = queue.Advance(NowMicros())});
    std::this_thread::sleep_for(milliseconds(10));
  }
  try {
    runs::FlushJournal(lake);
  } catch (const Error& error) {
    Report({.faults = {error}});
  }
}

void Service::State::Report(TickResult tick) {
  const bool fired_before = fires_schedules.exchange(scheduler.fires_schedules());
  if (fires_schedules && !fired_before) options.log("scheduler_started", {});
  for (const QueuedRun& run : queue.List()) {
    if (run.has_started && started_runs.insert(run.run_id).second)
      options.log("run_started", {{"run_id", run.run_id},
                                  {"trigger", std::string(TriggerName(run.request.origin.trigger))},
                                  {"schedule", run.request.origin.schedule}});
  }
  if (tick.missed_lags && tick.faults.empty()) known_faults.clear();
  for (const Error& fault : tick.faults) {
    // The scheduler reads no rows, so its own errors can be logged whole.
    if (known_faults.insert(fault.Headline()).second) options.log("scheduler_error", {{"error", fault.Headline()}});
  }
  for (const auto& [run, result] : tick.ended) {
    started_runs.erase(run.run_id);
    const auto failed = std::ranges::find(result.views, lake::Status::kFailed, &lake::ViewResult::status);
    options.log("run_finished",
                {{"run_id", run.run_id},
                 {"status", std::string(StatusName(result.status))},
                 {"duration_ms", std::to_string(result.duration_ms)},
                 {"error", failed != result.views.end() && failed->error ? failed->error->what() : ""}});
    std::vector<std::string> warnings = result.warnings;
    for (const lake::ViewResult& view : result.views) Append(warnings, view.WarningsWithoutValues());
    for (const std::string& warning : warnings)
      options.log("run_warning", {{"run_id", run.run_id}, {"warning", warning}});
    options.run_finished(result);
  }
  const std::scoped_lock lock(mutex);
  for (EndedRun& ended : tick.ended) runs_to_alert.push_back(std::move(ended.result));
  if (tick.missed_lags) lags_to_alert = std::move(tick.missed_lags);
  changed.notify_all();
}

void Service::State::SendAlerts(const std::stop_token& stop) {
  std::unique_lock lock(mutex);
  while (changed.wait(lock, stop, [&] { return !runs_to_alert.empty() || lags_to_alert; })) {
    const std::vector<lake::RunResult> runs = std::exchange(runs_to_alert, {});
    const std::optional<std::vector<notify::MissedLag>> lags = std::exchange(lags_to_alert, std::nullopt);
    lock.unlock();
    for (const std::string& fault :
         notify::NotifyWebhooks(lake, {.runs = runs, .missed_lags = lags, .now_micros = NowMicros()}))
      options.log("alert_failed", {{"error", fault}});
    lock.lock();
  }
}

Service::Service(const lake::LakeOptions& lake, ServiceOptions options)
    : state_(std::make_unique<State>(lake, std::move(options))) {
  notify::StoreConsoleUrl(state_->lake, state_->options.console_url);
  state_->alert_thread = std::jthread([this](const std::stop_token& stop) { state_->SendAlerts(stop); });
  state_->scheduler_thread = std::jthread([this](const std::stop_token& stop) { state_->RunScheduler(stop); });
}

Service::~Service() {
  state_->scheduler_thread = {};
  state_->alert_thread = {};
}

std::string Service::Submit(const pipeline::RunRequest& request) {
  const std::set<lake::ObjectName> steps = LakePoll(state_->lake).Select(request.selectors);
  std::string run_id = state_->queue.Submit(request, {steps.begin(), steps.end()}, NowMicros());
  const std::scoped_lock lock(state_->mutex);
  state_->has_request = true;
  state_->changed.notify_all();
  return run_id;
}

bool Service::Cancel(const std::string& run_id) {
  return state_->queue.Cancel(run_id) || runs::RequestCancel(state_->lake, run_id);
}

std::vector<QueuedRun> Service::Queue() const { return state_->queue.List(); }

void Service::Wake() {
  const std::scoped_lock lock(state_->mutex);
  state_->must_poll = true;
  state_->changed.notify_all();
}

bool Service::fires_schedules() const { return state_->fires_schedules; }

std::vector<ScheduleStatus> ReadScheduleStatus(const lake::Lake& lake, int64_t now_micros) {
  std::vector<ScheduleStatus> statuses;
  for (const Schedule& schedule : ListSchedules(lake)) {
    const ScheduleState state = ReadScheduleState(lake, schedule);
    const std::optional<int64_t> next = NextDue(schedule, state, now_micros);
    statuses.push_back({.schedule = schedule,
                        .next_micros = next ? std::optional(std::max(*next, now_micros)) : std::nullopt,
                        .last_run_id = state.last_run_id,
                        .last_status = state.last_status,
                        .last_micros = state.last_micros});
  }
  return statuses;
}

pipeline::RunRequest RetryOf(lake::Lake& lake, std::string_view run_id) {
  runs::ReadLiveRuns(lake);  // Enters runs that died in the ledger.
  const lake::RunResult run = runs::ReadRun(lake, run_id);
  if (run.origin.IsDeployment()) {
    throw Error({.code = ErrorCode::kSelectedNotFound,
                 .message = fmt::format("the run {} changes definitions, which a retry cannot do", run.run_id),
                 .hint = fmt::format("Run `mlv {}` again.", TriggerName(run.origin.trigger))});
  }
  if (run.origin.trigger == lake::RunTrigger::kCreate) {
    throw Error({.code = ErrorCode::kSelectedNotFound,
                 .message = fmt::format("the run {} defines a view, which a retry cannot do", run.run_id),
                 .hint = "Run its statement again, or save the view again."});
  }
  lake::Catalog catalog(lake);
  const lake::Graph graph(catalog);
  std::vector<lake::ObjectName> steps;
  for (const lake::ViewResult& step : run.views) {
    const auto node = graph.nodes().find(step.name);
    if (step.status != lake::Status::kCompleted && node != graph.nodes().end() && lake::IsStep(node->second.kind))
      steps.push_back(step.name);
  }
  if (steps.empty()) {
    throw Error({.code = ErrorCode::kSelectedNotFound,
                 .message = "the run " + run.run_id + " has nothing to retry",
                 .hint = "No view or task that still exists is on record as failed, skipped or cancelled in it."});
  }
  // The cause may have been mended upstream. A rebuild is not extended to views whose rows cannot be computed again.
  for (const lake::ObjectName& name : refresh::FindStaleAbove(catalog, {steps.begin(), steps.end()})) {
    if (name.is_attached()) continue;
    if (!run.origin.is_full || !catalog.Get(name)->RequireDefinition().keeps_history()) steps.push_back(name);
  }
  return {.selectors = SelectorsOf(steps),
          .mode = run.origin.is_full ? refresh::Mode::kFull : refresh::Mode::kAutomatic,
          .origin = lake::RunOrigin{
              .trigger = lake::RunTrigger::kRetry, .schedule = run.origin.schedule, .is_atomic = run.origin.is_atomic}};
}

}  // namespace mlv::schedule
