#include "runs/run_marker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/name_json.h"
#include "lake/record.h"
#include "lake/record_json.h"
#include "lake/run_watcher.h"
#include "lake/task.h"
#include "runs/journal.h"
#include "runs/ledger.h"
#include "runs/run_commits.h"
#include "write/locks.h"

namespace mlv::runs {
namespace {

storage::Place MarkerFolder(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("runs"); }

constexpr std::string_view kFullSuffix = "+full";
constexpr std::string_view kAtomicSuffix = "+atomic";

std::string MarkerName(const lake::RunResult& run) {
  return fmt::format("{}_{}{}{}_{}{}{}", run.started_micros, lake::TriggerName(run.origin.trigger),
                     run.origin.is_full ? kFullSuffix : "", run.origin.is_atomic ? kAtomicSuffix : "", run.run_id,
                     run.origin.schedule.empty() ? "" : "_", run.origin.schedule);
}

std::optional<lake::RunResult> ParseMarkerName(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '_');
  const auto started = parts.size() >= 3 ? ParseInteger(parts[0]) : std::nullopt;
  if (!started) return std::nullopt;
  return lake::RunResult{
      .run_id = std::string(parts[2]),
      .origin = lake::RunOrigin{.trigger = lake::TriggerNamed(parts[1].substr(0, parts[1].find('+'))),
                                .schedule = fmt::to_string(fmt::join(std::span(parts).subspan(3), "_")),
                                .is_atomic = parts[1].ends_with(kAtomicSuffix),
                                .is_full = parts[1].find(kFullSuffix) != std::string_view::npos},
      .started_micros = *started};
}

/// Returns no steps if the text is empty or damaged.
RunProgress DecodeProgress(std::string_view text, const lake::RunResult& run) try {
  return Decode(text, "a run's progress", [&](const Json& json) {
    RunProgress progress{.run = run};
    for (const Json& step : json.at("ended")) progress.run.views.push_back(lake::StepResultFromJson(step));
    for (const Json& step : json.at("running"))
      progress.running.emplace_back(lake::NameFromJson(step.at("name")), NumberAt(step, "started"));
    for (const Json& name : json.at("waiting")) progress.waiting.push_back(lake::NameFromJson(name));
    return progress;
  });
} catch (const Error&) {
  return {.run = run};
}

std::string EncodeProgress(const RunProgress& progress) {
  Json json{{"ended", Json::array()}, {"running", Json::array()}, {"waiting", Json::array()}};
  for (const lake::ViewResult& step : progress.run.views) json["ended"].push_back(lake::StepResultToJson(step));
  for (const auto& [name, started] : progress.running)
    json["running"].push_back({{"name", lake::NameToJson(name)}, {"started", started}});
  for (const lake::ObjectName& name : progress.waiting) json["waiting"].push_back(lake::NameToJson(name));
  return Dump(json);
}

/// Adds a step unless the run has it.
void AddStepOfDeadRun(lake::RunResult& run, lake::ViewResult step) {
  if (std::ranges::count(run.views, step.name, &lake::ViewResult::name) > 0) return;
  run.duration_ms = std::max(run.duration_ms, ((step.started_micros - run.started_micros) / 1000) + step.duration_ms);
  run.views.push_back(std::move(step));
}

lake::RunResult ReconstructDeadRun(lake::Lake& lake, const RunMarker& marker) {
  lake::RunResult run = marker.run();
  if (run.origin.is_atomic) write::FinishIntents(lake);
  run.status = lake::Status::kFailed;
  run.origin.git_commit = lake::GitCommitFile(lake.root()).Read().value_or("");
  lake::Catalog catalog(lake);
  for (const lake::ObjectPtr& object : catalog.List()) {
    auto record = object->snapshot ? lake::ReadRecord(*object->snapshot) : std::nullopt;
    if (!record || record->run_id != run.run_id) continue;
    record->result.name = object->name;
    AddStepOfDeadRun(run, record->result);
  }
  RunProgress progress = marker.ReadProgress();
  for (lake::ViewResult& ended : progress.run.views) {
    if (run.origin.is_atomic && ended.HasWritten() && !FindCommitOfRun(catalog, ended.name, run))
      ended.MarkUnpublished("the run's process died");
    AddStepOfDeadRun(run, std::move(ended));
  }
  const auto add_unfinished = [&](const lake::ObjectName& name, int64_t started, lake::Status status) {
    lake::ViewResult step{.name = name, .is_task = lake::ReadTask(lake, name).has_value(), .started_micros = started};
    step.MarkFailed(Error(ErrorCode::kRunInterrupted, "the run's process died"));
    step.status = status;
    AddStepOfDeadRun(run, std::move(step));
  };
  for (const auto& [name, started] : progress.running) add_unfinished(name, started, lake::Status::kFailed);
  for (const lake::ObjectName& name : progress.waiting)
    add_unfinished(name, run.started_micros + (run.duration_ms * 1000), lake::Status::kSkipped);
  return run;
}

}  // namespace

RunMarker::RunMarker(const lake::Lake& lake, const lake::RunResult& run)
    : run_(run), file_(MarkerFolder(lake).Child(MarkerName(run))) {}

storage::Place RunMarker::progress_file() const { return file_.Parent().Child(run_.run_id + ".progress"); }

storage::Place RunMarker::cancel_file() const { return file_.Parent().Child(run_.run_id + ".cancel"); }

RunProgress RunMarker::ReadProgress() const { return DecodeProgress(progress_file().Read().value_or(""), run_); }

void RunMarker::WriteProgress(const RunProgress& progress) const { progress_file().Replace(EncodeProgress(progress)); }

void RunMarker::Delete() const {
  progress_file().DeleteFile();
  DeleteAfterProgress();
}

void RunMarker::DeleteAfterProgress() const {
  DoInParallel(file_.parallelism(), {[&] { cancel_file().DeleteFile(); }, [&] { file_.DeleteFile(); }});
}

Registration::Registration(const RunContext& context, lake::Lake& lake, lake::RunOrigin origin)
    : run{.run_id = context.id(), .origin = std::move(origin), .started_micros = context.clock_micros()},
      marker(lake, run) {
  const auto read_commit = [&] {
    // An apply brings a commit of its own, and any other run is for the one that was last applied.
    if (run.origin.trigger != lake::RunTrigger::kApply)
      run.origin.git_commit = lake::GitCommitFile(lake.root()).Read().value_or("");
  };
  std::unique_ptr<storage::Lock> markers;
  DoInParallel(lake.root().parallelism(), {read_commit, [&] { markers = LockMarkers(lake); }});
  try {
    RecordDeadRuns(lake);
  } catch (const Error& error) {
    run.warnings.push_back(fmt::format("an interrupted run could not be entered in the ledger: {}", error.what()));
  }
  lock = marker.file().Acquire(storage::LockWait::kFirst);
}

void Registration::Withdraw(const lake::Lake& lake) const {
  std::unique_ptr<storage::Lock> markers;
  DoInParallel(lake.root().parallelism(),
               {[&] { markers = LockMarkers(lake); }, [&] { marker.progress_file().DeleteFile(); }});
  marker.DeleteAfterProgress();
}

std::unique_ptr<storage::Lock> LockMarkers(const lake::Lake& lake) {
  return lake::StateFolder(lake.root()).Child("runs.lock").Acquire();
}

std::vector<RunMarker> ListMarkers(const lake::Lake& lake) {
  std::vector<RunMarker> markers;
  for (const storage::Entry& entry : MarkerFolder(lake).List()) {
    if (const std::optional<lake::RunResult> run = ParseMarkerName(entry.name)) markers.emplace_back(lake, *run);
  }
  return markers;
}

void RecordDeadRuns(lake::Lake& lake) {
  for (const RunMarker& marker : ListMarkers(lake)) {
    if (!marker.file().TryAcquire()) continue;
    if (IsInJournal(lake, marker.run())) {
      marker.Delete();
      continue;
    }
    const lake::RunResult run = ReconstructDeadRun(lake, marker);
    CompleteRun(lake, run);
    marker.Delete();
    if (lake.watcher()) lake.watcher()->RunEnded(lake, run);
  }
}

}  // namespace mlv::runs
