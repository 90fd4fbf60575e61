// The commands that start runs and look back at them.

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/run_printer.h"
#include "cli/terminal.h"
#include "lake/record_json.h"
#include "runs/child_channel.h"
#include "runs/ledger.h"
#include "runs/run_progress.h"
#include "schedule/service.h"
#include "statements/runs.h"

namespace mlv::cli {
namespace {

constexpr auto kRefreshExamples = R"(A selector is schema.view, schema.*, tag:NAME or area:NAME.
+x adds what is upstream of x, and x+ what is downstream.

Examples:
  mlv refresh
  mlv refresh +gold.sales
  mlv refresh 'silver.*' --full)";

constexpr auto kRunsExamples = R"(Examples:
  mlv runs --limit 5
  mlv runs 8a791fea
  mlv runs 8a791fea --retry)";

struct RefreshCommand {
  pipeline::RunRequest request;
  /// `mlv serve` sets this for the runs that it starts.
  std::optional<std::string> run_id;
};

struct RunsCommand {
  std::optional<std::string> id;
  int64_t limit = 20;
  bool retries = false;
  bool cancels = false;
};

// A run's id becomes part of a file's name.
std::string CheckToken(const std::string& text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos
             ? ""
             : "it has other characters than a-z, 0-9 and -";
}

lake::RunResult RunWithProgress(const pipeline::RunRequest& request, lake::Lake& lake) {
  const CancelOnInterrupt interruptible;
  ProgressLine progress;
  return statements::RunWithTasks(lake, request, {.progress = progress.Callbacks()});
}

void CancelRun(lake::Lake& lake, const std::string& id) {
  std::vector<std::string> matches;
  for (const runs::RunProgress& live : runs::ReadLiveRuns(lake)) {
    if (live.run.run_id.starts_with(ToLower(id))) matches.push_back(live.run.run_id);
  }
  if (matches.size() != 1 || !runs::RequestCancel(lake, matches[0])) {
    throw Error({.code = ErrorCode::kRunNotFound,
                 .message = fmt::format("no single run under way has an id that starts with {}", Quote(id)),
                 .hint = "`mlv runs` lists them as Running."});
  }
  ShowNote(fmt::format("asked the run {} to stop", matches[0]));
}

Row RowOfRun(const runs::RunSummary& run, std::string_view status, Format format) {
  // A table shortens the hash as Git does, and keeps any "-dirty".
  std::string commit = run.origin.git_commit;
  if (format == Format::kTable && commit.size() > 7) commit.erase(7, std::min(commit.find('-'), commit.size()) - 7);
  return {Value(run.run_id),
          Value(TriggerName(run.origin.trigger)),
          Value(status),
          WholeSeconds(run.started_micros),
          Value(run.duration_ms),
          Value(run.views_refreshed),
          Value(run.views_unchanged),
          Value(run.views_failed),
          Value(run.views_skipped),
          Value(run.rows_processed),
          Value(run.rows_dropped),
          TextOrNull(run.origin.schedule),
          TextOrNull(commit)};
}

// Reading the live runs also enters dead ones in the ledger, which fails in a lake that is only readable.
std::vector<runs::RunProgress> ReadLiveRunsIfWritable(lake::Lake& lake) {
  try {
    return runs::ReadLiveRuns(lake);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kStorage) throw;
    return {};
  }
}

bool Refresh(const pipeline::RunRequest& request, lake::Lake& lake, Format format) {
  lake.RequireExists();
  lake::RunResult run = RunWithProgress(request, lake);
  statements::NotifyWebhooks(lake, run);
  ReportRun(run, format);
  return run.status == lake::Status::kCompleted;
}

/// Runs a refresh for `mlv serve`. The server notifies the webhooks itself, since it also knows of runs that die.
bool RefreshForServer(const RefreshCommand& command, const Invocation& invocation, runs::ParentChannel& server) try {
  const CancelOnInterrupt interruptible;
  const lake::RunResult run =
      statements::RunWithTasks(*OpenLake(invocation), command.request, {.run_id = command.run_id});
  // Without this message, the server takes the run for one that died, and enters it in the ledger itself.
  if (run.is_recorded) server.Send(runs::MessageKind::kRun, runs::EncodeRunOutcome(run));
  return run.status == lake::Status::kCompleted;
} catch (const std::exception&) {
  server.Send(runs::MessageKind::kError, Dump(lake::ErrorToJson(CurrentError())));
  throw;
}

bool RunRefresh(const RefreshCommand& command, const Invocation& invocation) {
  if (command.run_id && invocation.parent != nullptr) return RefreshForServer(command, invocation, *invocation.parent);
  return Refresh(command.request, *OpenLake(invocation), invocation.format);
}

bool ShowRuns(const RunsCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  if (command.id && command.retries) return Refresh(schedule::RetryOf(*lake, *command.id), *lake, invocation.format);
  const std::vector<runs::RunProgress> live_runs = ReadLiveRunsIfWritable(*lake);
  if (command.id) {
    command.cancels ? CancelRun(*lake, *command.id) : ReportRun(runs::ReadRun(*lake, *command.id), invocation.format);
    return true;
  }
  std::vector<Row> rows;
  for (const runs::RunProgress& live : live_runs)
    rows.insert(rows.begin(), RowOfRun(runs::Summarize(live.run), "Running", invocation.format));
  for (const runs::RunSummary& run : runs::ReadRuns(*lake, command.limit)) {
    const auto is_listed = [&](const runs::RunProgress& live) { return live.run.run_id == run.run_id; };
    if (std::ranges::none_of(live_runs, is_listed))
      rows.push_back(RowOfRun(run, lake::StatusName(run.status), invocation.format));
  }
  rows.resize(std::min(rows.size(), static_cast<size_t>(command.limit)));
  PrintListing(invocation.format,
               "run_id STRING, trigger STRING, status STRING, started_utc TIMESTAMP, ms BIGINT, refreshed BIGINT, "
               "unchanged BIGINT, failed BIGINT, skipped BIGINT, processed BIGINT, dropped BIGINT, schedule STRING, "
               "git_commit STRING",
               rows);
  return true;
}

}  // namespace

void AddRefreshCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("refresh", "Bring views up to date, in dependency order", kRefreshExamples, RunRefresh);
  pipeline::RunRequest& request = options.request;
  app.add_option("SELECTOR", request.selectors, "By default every view")->type_name("");
  AddMode(app, request.mode);
  CLI::Option* atomic =
      app.add_flag("--atomic", request.origin.is_atomic, "Build every view first, and publish all or none");
  app.add_flag("--upstream-lakes", request.with_upstream_lakes,
               "Add all that is upstream, in writable attached lakes too")
      ->excludes(atomic);
  AddText(app, "--run-id", options.run_id, "")->check(CheckToken)->group("");
  const auto set_trigger = [&request](const std::string& name) { request.origin.trigger = lake::TriggerNamed(name); };
  app.add_option_function<std::string>("--trigger", set_trigger)->group("");
  app.add_option("--schedule", request.origin.schedule)->transform(lake::FoldNamePart)->group("");
}

void AddRunsCommand(CommandList& commands) {
  auto [app, runs] = commands.Add("runs", "List the newest runs, or show one", kRunsExamples, ShowRuns);
  CLI::Option* id = AddText(app, "ID", runs.id, "A run's id, or its first characters");
  CLI::Option* retry = app.add_flag("--retry", runs.retries, "Run again what failed or was skipped")->needs(id);
  app.add_flag("--cancel", runs.cancels, "Cancel a run that is under way")->needs(id)->excludes(retry);
  app.add_option("--limit", runs.limit, "How many runs to list; by default 20")->check(CheckCount)->option_text("N");
}

}  // namespace mlv::cli
