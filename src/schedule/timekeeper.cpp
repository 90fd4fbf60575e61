#include "schedule/timekeeper.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/error_code.h"
#include "runs/run_progress.h"
#include "schedule/process_launcher.h"
#include "schedule/timetable.h"

namespace mlv::schedule {
namespace {

// Sources that are never quiet still get a run after this many quiet periods.
constexpr int64_t kMostQuietPeriods = 10;

// A clock that is set back a little must not repeat a run, so only a time far in the future is taken to be wrong.
bool IsFromWrongClock(int64_t micros, int64_t now_micros) { return micros > now_micros + kMicrosPerHour; }

int64_t Believed(int64_t micros, int64_t now_micros) { return IsFromWrongClock(micros, now_micros) ? 0 : micros; }

/// Returns the instant up to which everything that was due has been run or submitted.
int64_t AskedUntil(const ScheduleState& state, int64_t now_micros) {
  int64_t until = Believed(state.done_micros, now_micros);
  for (const PendingRun& pending : state.pending) until = std::max(until, Believed(pending.until_micros, now_micros));
  return until;
}

void ForgetWrongTimes(ScheduleState& state, int64_t now_micros) {
  if (IsFromWrongClock(state.done_micros, now_micros)) state.done_micros = 0;
  for (PendingRun& pending : state.pending) {
    if (IsFromWrongClock(pending.until_micros, now_micros)) pending.until_micros = now_micros;
  }
}

void NoteLastRun(ScheduleState& state, const lake::RunResult& run) {
  state.last_run_id = run.run_id;
  state.last_status = run.status;
  state.last_micros = run.started_micros;
}

void MarkDone(ScheduleState& state, const PendingRun& pending, const lake::RunResult& run) {
  if (pending.until_micros >= state.done_micros) state.sources = pending.sources;
  state.done_micros = std::max(state.done_micros, pending.until_micros);
  NoteLastRun(state, run);
}

bool WasCutShort(const lake::RunResult& run) {
  const auto died = [](const lake::ViewResult& step) {
    return step.error && step.error->code() == ErrorCode::kRunInterrupted;
  };
  const auto failed = [](const lake::ViewResult& step) { return step.status == lake::Status::kFailed; };
  return run.status == lake::Status::kCancelled || std::ranges::any_of(run.views, died) ||
         (run.status == lake::Status::kFailed && std::ranges::none_of(run.views, failed));
}

bool IsInForce(const Schedule& schedule, int64_t now_micros) {
  return schedule.is_enabled && now_micros >= schedule.start_micros.value_or(now_micros) &&
         now_micros <= schedule.end_micros.value_or(now_micros);
}

}  // namespace

std::vector<Error> Timekeeper::Poll(LakePoll& poll, int64_t now_micros) {
  const std::vector<std::string> names = FilesOfSchedules(lake_).Names();
  std::erase_if(tracked_, [&](const auto& entry) { return !std::ranges::binary_search(names, entry.first); });
  std::vector<Error> faults;
  for (const std::string& name : names) {
    try {
      PollSchedule(name, poll, now_micros);
    } catch (const Error& error) {
      tracked_.erase(name);
      faults.push_back(error);
    }
  }
  return faults;
}

void Timekeeper::PollSchedule(const std::string& name, LakePoll& poll, int64_t now_micros) {
  Schedule schedule = GetSchedule(lake_, name);
  TrackedSchedule& tracked = tracked_[name];
  if (tracked.schedule.id != schedule.id) tracked = {.state = ReadScheduleState(lake_, schedule)};
  tracked.schedule = std::move(schedule);
  tracked.polled_micros = now_micros;
  ForgetWrongTimes(tracked.state, now_micros);
  ResolveInheritedRuns(tracked);
  tracked.next_micros = NextDue(tracked.schedule, tracked.state, now_micros);
  if (tracked.schedule.trigger.kind == TriggerKind::kChange && IsInForce(tracked.schedule, now_micros))
    WatchSources(tracked, poll, now_micros);
}

// The runs that an earlier scheduler submitted may still be under way, may have ended, or may never have started.
void Timekeeper::ResolveInheritedRuns(TrackedSchedule& tracked) {
  const auto is_resolved = [&](const PendingRun& pending) {
    const auto is_it = [&](const runs::RunProgress& live) { return live.run.run_id == pending.run_id; };
    if (queue_.Has(pending.run_id) || std::ranges::any_of(runs::ReadLiveRuns(lake_), is_it)) return false;
    const std::optional<lake::RunResult> run = FindEndedRun(lake_, pending.run_id);
    if (run && !WasCutShort(*run)) MarkDone(tracked.state, pending, *run);
    return true;
  };
  if (std::erase_if(tracked.state.pending, is_resolved) > 0) Save(tracked);
}

void Timekeeper::WatchSources(TrackedSchedule& tracked, LakePoll& poll, int64_t now_micros) {
  std::string sources;
  try {
    sources = poll.Fingerprint(poll.Select(tracked.schedule.selectors));
  } catch (const Error& error) {
    sources = error.message();
  }
  if (std::exchange(tracked.sources, sources) != sources || tracked.quiet_since > now_micros)
    tracked.quiet_since = now_micros;
  if (sources == (tracked.state.pending.empty() ? tracked.state.sources : tracked.state.pending.back().sources)) {
    tracked.changed_since.reset();
    return;
  }
  tracked.changed_since = std::min(tracked.changed_since.value_or(now_micros), now_micros);
  // The run becomes due here and not in FireDue, since only a poll can tell that the sources are still quiet.
  const int64_t quiet = tracked.schedule.trigger.seconds * kMicrosPerSecond;
  if (now_micros - tracked.quiet_since >= quiet || now_micros - *tracked.changed_since >= kMostQuietPeriods * quiet)
    tracked.next_micros = now_micros;
}

std::optional<int64_t> Timekeeper::NextPoll() const {
  std::optional<int64_t> next;
  for (const auto& [name, tracked] : tracked_) {
    const int64_t quiet_end = tracked.quiet_since + (tracked.schedule.trigger.seconds * kMicrosPerSecond);
    if (tracked.changed_since && quiet_end > tracked.polled_micros)
      next = std::min(quiet_end, next.value_or(INT64_MAX));
  }
  return next;
}

void Timekeeper::FireDue(LakePoll& poll, int64_t now_micros) {
  for (auto& [name, tracked] : tracked_) {
    if (!tracked.next_micros || *tracked.next_micros > now_micros) continue;
    // The schedule may have been paused or dropped since the last poll.
    const bool is_there = FilesOfSchedules(lake_).Definition(name).Exists();
    if (is_there && GetSchedule(lake_, name).changed_micros == tracked.schedule.changed_micros)
      Fire(tracked, poll, now_micros);
  }
}

void Timekeeper::Fire(TrackedSchedule& tracked, LakePoll& poll, int64_t now_micros) {
  const Schedule& schedule = tracked.schedule;
  const pipeline::RunRequest request = RequestOf(schedule, lake::RunTrigger::kSchedule);
  std::string run_id;
  try {
    const std::set<lake::ObjectName> steps = poll.Select(schedule.selectors);
    run_id = queue_.Submit(request, {steps.begin(), steps.end()}, now_micros);
  } catch (const Error& error) {
    // The ledger has rows only for steps, so the schedule's name stands in for the steps that could not be selected.
    run_id = queue_.Submit(request, {{"schedule", schedule.name}}, now_micros, error);
  }
  // MarkDone tells the later of two runs by this time, so it must grow even if the clock was set back.
  const int64_t until = std::max(now_micros, AskedUntil(tracked.state, now_micros) + 1);
  std::erase_if(tracked.state.pending, [&](const PendingRun& pending) { return pending.run_id == run_id; });
  tracked.state.pending.push_back({.run_id = run_id, .until_micros = until, .sources = tracked.sources});
  tracked.changed_since.reset();
  tracked.polled_micros = now_micros;
  Save(tracked);
}

void Timekeeper::NoteEnd(const EndedRun& ended) {
  for (auto& [name, tracked] : tracked_) {
    const auto pending = std::ranges::find(tracked.state.pending, ended.run.run_id, &PendingRun::run_id);
    if (pending != tracked.state.pending.end()) {
      MarkDone(tracked.state, *pending, ended.result);
      tracked.state.pending.erase(pending);
    } else if (ended.run.request.origin.schedule == name) {
      NoteLastRun(tracked.state, ended.result);
    } else {
      continue;
    }
    Save(tracked);
  }
}

void Timekeeper::Save(TrackedSchedule& tracked) {
  tracked.next_micros = NextDue(tracked.schedule, tracked.state, tracked.polled_micros);
  const lake::NamedFiles files = FilesOfSchedules(lake_);
  if (files.Definition(tracked.schedule.name).Exists())
    files.State(tracked.schedule.name).Replace(EncodeState(tracked.state));
}

ScheduleState ReadScheduleState(const lake::Lake& lake, const Schedule& schedule) {
  ScheduleState state = DecodeState(FilesOfSchedules(lake).State(schedule.name).Read().value_or(""));
  return state.id == schedule.id ? state : ScheduleState{.id = schedule.id};
}

std::optional<int64_t> NextDue(const Schedule& schedule, const ScheduleState& state, int64_t now_micros) {
  if (!schedule.is_enabled || schedule.trigger.kind == TriggerKind::kChange) return std::nullopt;
  const int64_t asked_until = AskedUntil(state, now_micros);
  const bool is_new = asked_until == 0 && schedule.changed_micros == schedule.created_micros;
  if (is_new && schedule.start_micros && IsInForce(schedule, schedule.created_micros))
    return Believed(schedule.created_micros, now_micros);
  return NextTime(schedule, std::max(asked_until, Believed(schedule.changed_micros, now_micros)));
}

}  // namespace mlv::schedule
