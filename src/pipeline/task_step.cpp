#include "pipeline/task_step.h"

#include "base/clock.h"
#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/hashes.h"
#include "view/sensitivity.h"

namespace mlv::pipeline {
namespace {

/// Returns a fingerprint of the rows and columns that the task reads, or an empty string if it must always run.
std::string FingerprintOfInputs(lake::Catalog& catalog, const lake::Task& task) {
  if (!task.writes.empty()) return {};
  std::string reading;
  for (const lake::ObjectName& name : task.reads) {
    const lake::ObjectPtr source = catalog.FindReadable(name);
    if (!source || !source->snapshot) return {};
    reading += source->snapshot->metadata().id + " " + lake::HashVersion(*source->snapshot) + "\n";
  }
  return reading;
}

void RunUnlessDone(lake::Catalog& catalog, const std::string& run_id, refresh::Mode mode, const TaskRunner& runner,
                   lake::ViewResult& result) {
  const std::optional<lake::Task> task = lake::ReadTask(catalog.lake(), result.name);
  if (!task) throw Error(ErrorCode::kTableNotFound, "the task " + result.name.Quoted() + " was dropped");
  result.is_sensitive = view::AnyIsSensitive(catalog, task->reads);
  const std::string reading = FingerprintOfInputs(catalog, *task);
  const storage::Place last_reading = lake::TaskInputsFile(catalog.lake(), task->name);
  if (!reading.empty() && mode != refresh::Mode::kFull && last_reading.Read() == reading) {
    result.policy = lake::Policy::kNone;
    result.reason = "what it reads has not changed";
    return;
  }
  result.reason = reading.empty() ? "this task runs whenever it is chosen" : "it has not run on these rows";
  runner(*task, run_id);
  for (const lake::ObjectName& table : task->writes) catalog.Forget(table);
  if (!reading.empty()) last_reading.Replace(reading);
}

}  // namespace

lake::ViewResult RunTaskStep(lake::Catalog& catalog, const std::string& run_id, const lake::ObjectName& name,
                             refresh::Mode mode, const TaskRunner& runner) {
  const Stopwatch stopwatch;
  lake::ViewResult result{.name = name, .is_task = true, .started_micros = NowMicros()};
  try {
    RunUnlessDone(catalog, run_id, mode, runner, result);
  } catch (const std::exception&) {
    result.MarkFailed(CurrentError());
  }
  result.duration_ms = stopwatch.ElapsedMillis();
  return result;
}

}  // namespace mlv::pipeline
