#include "schedule/process_launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "base/append.h"
#include "base/clock.h"
#include "base/process.h"
#include "lake/ledger.h"
#include "lake/run_progress.h"
#include "lake/task.h"
#include "schedule/commands.h"

namespace mlv::schedule {
namespace {

std::vector<std::string> ArgumentsOfRun(const QueuedRun& run) {
  const RunRequest& request = run.request;
  std::vector<std::string> arguments{"refresh", "--run-id", run.run_id, "--trigger", request.trigger};
  if (!request.schedule.empty()) arguments.push_back("--schedule=" + request.schedule);
  if (request.is_atomic) arguments.emplace_back("--atomic");
  if (request.mode != refresh::Mode::kAutomatic)
    arguments.emplace_back(request.mode == refresh::Mode::kFull ? "--full" : "--incremental");
  return request.selectors.empty() ? arguments : Concatenate(Concatenate(arguments, {"--"}), request.selectors);
}

/// Adds the steps that the run's process did not get to report.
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

/// The program prints an error that stops a run from starting as "error: [CODE] message".
Error CauseOfExit(const ProcessResult& exit) {
  const size_t open = exit.errors.find("error: [");
  const size_t close = exit.errors.find("] ", open);
  if (exit.signal != 0 || close == std::string::npos)
    return {ErrorCode::kRunInterrupted, "the run's process " + DescribeExit(exit)};
  const size_t start = exit.errors.find('[', open) + 1;
  return {FindErrorCode(exit.errors.substr(start, close - start)).value_or(ErrorCode::kExecution),
          exit.errors.substr(close + 2, exit.errors.find('\n', close) - close - 2)};
}

class RefreshProcess final : public RunningRun {
 public:
  RefreshProcess(Launcher& launcher, lake::Lake& lake, QueuedRun run, const ProcessRequest& request)
      : launcher_(launcher), lake_(lake), run_(std::move(run)), process_(request) {}

  std::optional<lake::RunResult> Poll() override {
    const std::optional<ProcessResult> exit = process_.Wait({});
    if (!exit) return std::nullopt;
    const Error cause = since_cancel_ ? Error(ErrorCode::kCancelled, "the run was cancelled") : CauseOfExit(*exit);
    try {
      if (exit->signal != 0) lake::ReadLiveRuns(lake_);  // Enters it in the ledger.
      if (std::optional<lake::RunResult> result = FindEndedRun(lake_, run_.run_id)) {
        if (exit->signal != 0) AddUnreportedSteps(lake_, run_, cause, *result);
        return result;
      }
    } catch (const Error& error) {
      return launcher_.GiveUp(run_, error);
    }
    return launcher_.GiveUp(run_, cause);
  }

  void Cancel() override {
    constexpr int64_t kPatienceMillis = 20'000;
    if (!since_cancel_) process_.Signal(SIGINT);
    if (!since_cancel_) since_cancel_.emplace();
    if (since_cancel_->ElapsedMillis() > kPatienceMillis) process_.Signal(SIGKILL);
  }

 private:
  Launcher& launcher_;
  lake::Lake& lake_;
  QueuedRun run_;
  Process process_;
  std::optional<Stopwatch> since_cancel_;
};

}  // namespace

std::unique_ptr<RunningRun> ProcessLauncher::Start(const QueuedRun& run) {
  return std::make_unique<RefreshProcess>(
      *this, lake_, run,
      ProcessRequest{.arguments = Concatenate(program_, ArgumentsOfRun(run)), .environment = WithoutTokens()});
}

lake::RunResult ProcessLauncher::GiveUp(const QueuedRun& run, const Error& cause) {
  lake::RunResult result{
      .run_id = run.run_id,
      .trigger = run.request.trigger,
      .schedule = run.request.schedule,
      .is_atomic = run.request.is_atomic,
      .status = cause.code() == ErrorCode::kCancelled ? lake::Status::kCancelled : lake::Status::kFailed,
      .started_micros = NowMicros()};
  try {
    AddUnreportedSteps(lake_, run, cause, result);
    lake::CompleteRun(lake_, result);
  } catch (const Error& error) {
    result.warnings.push_back(fmt::format("the run could not be entered in the ledger: {}", error.what()));
  }
  return result;
}

std::optional<lake::RunResult> FindEndedRun(lake::Lake& lake, const std::string& run_id) {
  try {
    return lake::ReadRun(lake, run_id);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kRunNotFound) throw;
    return std::nullopt;
  }
}

}  // namespace mlv::schedule
