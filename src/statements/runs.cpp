#include "statements/runs.h"

#include "base/append.h"
#include "base/clock.h"
#include "base/text.h"
#include "notify/alerts.h"
#include "schedule/commands.h"
#include "schedule/semantic_model.h"
#include "statements/session.h"

namespace mlv::statements {
namespace {

// A task may have been stored through the server, so it gets no more access than the server gives.
void RunTaskStatements(lake::Lake& lake, const lake::Task& task) {
  NoOutput output;
  Session session(lake, Access::kWithinLake);
  session.RunStored("USE " + Quote(task.default_schema), output);
  session.RunStored(task.sql, output, "task " + task.name.ToString());
}

}  // namespace

lake::RunResult RunWithTasks(lake::Lake& lake, const pipeline::RunRequest& request, pipeline::RunOptions options) {
  options.run_task = [&lake](const lake::Task& task, const std::string& run_id) {
    if (schedule::RefreshesSemanticModel(task)) {
      schedule::RefreshSemanticModel(task);
    } else {
      task.command.empty() ? RunTaskStatements(lake, task) : schedule::RunCommand(lake, task, run_id);
    }
  };
  return pipeline::Run(lake, request, options);
}

void NotifyWebhooks(lake::Lake& lake, lake::RunResult& run) {
  if (run.status == lake::Status::kCancelled) return;
  Append(run.warnings, notify::NotifyWebhooks(lake, {.runs = {&run, 1}, .now_micros = NowMicros()}));
}

}  // namespace mlv::statements
