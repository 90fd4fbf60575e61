#include "schedule/process_launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/process.h"
#include "lake/graph.h"
#include "lake/record_json.h"
#include "lake/task.h"
#include "runs/child_channel.h"
#include "runs/ledger.h"
#include "runs/run_progress.h"

namespace mlv::schedule {
namespace {

std::vector<std::string> ArgumentsOfRun(const QueuedRun& run) {
  const pipeline::RunRequest& request = run.request;
  std::vector<std::string> arguments{"refresh", "--run-id", run.run_id, "--trigger",
                                     std::string(TriggerName(request.origin.trigger))};
  if (!request.origin.schedule.empty()) arguments.push_back("--schedule=" + request.origin.schedule);
  if (request.origin.is_atomic) arguments.emplace_back("--atomic");
  if (request.mode != refresh::Mode::kAutomatic)
    arguments.emplace_back(request.mode == refresh::Mode::kFull ? "--full" : "--incremental");
  return request.selectors.empty() ? arguments : Concatenate(Concatenate(arguments, {"--"}), request.selectors);
}

std::string JobOfRun(const QueuedRun& run) {
  return Dump(
      {{"arguments", ArgumentsOfRun(run)}, {"isRoutine", run.request.origin.trigger == lake::RunTrigger::kLag}});
}

/// Adds the steps that the run's process never reported, as failed with `cause`.
void AddUnreportedSteps(const lake::Lake& lake, const QueuedRun& run, const Error& cause, lake::RunResult& result) {
  std::set<lake::ObjectName> reported;
  for (const lake::ViewResult& step : result.views) reported.insert(step.name);
  for (const lake::ObjectName& name : run.steps) {
    if (reported.contains(name)) continue;
    lake::ViewResult& step = result.views.emplace_back(lake::ViewResult{
        .name = name, .is_task = lake::ReadTask(lake, name).has_value(), .started_micros = result.started_micros});
    step.MarkFailed(cause);
  }
}

/// Marks the skipped steps that a lasting failure holds back, so that no retry runs them.
void BlameLastingFailures(lake::Lake& lake, lake::RunResult& result) {
  if (std::ranges::count(result.views, lake::Status::kSkipped, &lake::ViewResult::status) == 0) return;
  const lake::Graph graph = lake::Graph::Load(lake);
  for (const lake::ViewResult& failed : result.views) {
    if (!HasLastingFailure(failed) || !graph.nodes().contains(failed.name)) continue;
    const std::set<lake::ObjectName> below = graph.Downstream(failed.name);
    for (lake::ViewResult& step : result.views) {
      if (below.contains(step.name)) step.blocked_by = failed.name;
    }
  }
}

class RefreshProcess final : public RunningRun {
 public:
  RefreshProcess(Launcher& launcher, lake::Lake& lake, QueuedRun run, runs::WorkerPool& workers)
      : launcher_(launcher),
        lake_(lake),
        run_(std::move(run)),
        workers_(workers),
        worker_(workers.Start(runs::MessageKind::kCommand, JobOfRun(run_))) {}

  std::optional<lake::RunResult> Poll() override {
    if (!worker_->Wait({})) return std::nullopt;
    const std::vector<runs::ChildMessage> messages = worker_->messages();
    const ProcessResult exit = worker_->exit().value_or(ProcessResult{.exit_status = 1});
    workers_.Return(std::move(worker_));
    try {
      lake::RunResult result = Conclude(messages, exit);
      BlameLastingFailures(lake_, result);
      return result;
    } catch (const Error& error) {
      return launcher_.GiveUp(run_, error);
    }
  }

  void Cancel() override {
    constexpr int64_t kPatienceMillis = 20'000;
    if (!since_cancel_) {
      worker_->Signal(SIGINT);
      since_cancel_.emplace();
    }
    if (since_cancel_->ElapsedMillis() > kPatienceMillis) worker_->Signal(SIGKILL);
  }

 private:
  lake::RunResult Conclude(const std::vector<runs::ChildMessage>& messages, const ProcessResult& exit) {
    Error cause(ErrorCode::kRunInterrupted, "the run's process " + DescribeExit(exit));
    for (const auto& [kind, payload] : messages) {
      if (kind == runs::MessageKind::kRun) {
        lake::RunResult result{.run_id = run_.run_id, .origin = run_.request.origin};
        runs::DecodeRunOutcome(payload, result);
        for (const runs::ChildMessage& other : messages) {
          if (other.kind == runs::MessageKind::kWarning)
            result.warnings.push_back("the upkeep of the ledger failed: " + other.payload);
        }
        return result;
      }
      if (kind == runs::MessageKind::kError) cause = Decode(payload, "the error of a run", lake::ErrorFromJson);
    }
    if (since_cancel_) cause = Error(ErrorCode::kCancelled, "the run was cancelled");

    // A run that died is known only by what it left in the lake. ReadLiveRuns enters such runs in the ledger.
    runs::ReadLiveRuns(lake_);
    std::optional<lake::RunResult> result = FindEndedRun(lake_, run_.run_id);
    if (!result) return launcher_.GiveUp(run_, cause);
    AddUnreportedSteps(lake_, run_, cause, *result);
    return *std::move(result);
  }

  Launcher& launcher_;
  lake::Lake& lake_;
  QueuedRun run_;
  runs::WorkerPool& workers_;
  std::unique_ptr<runs::Worker> worker_;
  std::optional<Stopwatch> since_cancel_;
};

}  // namespace

ProcessLauncher::ProcessLauncher(lake::Lake& lake, std::vector<std::string> program)
    : lake_(lake), workers_({.arguments = std::move(program)}) {}

std::unique_ptr<RunningRun> ProcessLauncher::Start(const QueuedRun& run) {
  return std::make_unique<RefreshProcess>(*this, lake_, run, workers_);
}

lake::RunResult ProcessLauncher::GiveUp(const QueuedRun& run, const Error& cause) {
  lake::RunResult result{
      .run_id = run.run_id,
      .origin = run.request.origin,
      .status = cause.code() == ErrorCode::kCancelled ? lake::Status::kCancelled : lake::Status::kFailed,
      .started_micros = NowMicros()};
  try {
    AddUnreportedSteps(lake_, run, cause, result);
    runs::CompleteRun(lake_, result);
  } catch (const Error& error) {
    result.warnings.push_back(fmt::format("the run could not be entered in the ledger: {}", error.what()));
  }
  return result;
}

std::optional<lake::RunResult> FindEndedRun(lake::Lake& lake, const std::string& run_id) {
  try {
    return runs::ReadRun(lake, run_id);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kRunNotFound) throw;
    return std::nullopt;
  }
}

}  // namespace mlv::schedule
