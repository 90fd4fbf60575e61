#include "cli/run_printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "runs/result_json.h"

namespace mlv::cli {
namespace {

void PrintRun(const lake::RunResult& run, Format format) {
  if (format == Format::kJson) {
    WriteResults(Dump(RunJson(run)) + '\n');
    return;
  }
  std::vector<Row> rows;
  rows.reserve(run.views.size());
  for (const lake::ViewResult& view : run.views) {
    rows.push_back({Value(view.name.ToString()), Value(lake::StatusName(view.status)),
                    view.policy ? Value(lake::PolicyName(*view.policy)) : Value(), Value(view.rows_processed),
                    Value(view.rows_dropped), Value(view.TotalViolations()), Value(view.duration_ms),
                    Value(view.reason)});
  }
  PrintListing(format,
               "view STRING, status STRING, policy STRING, processed BIGINT, dropped BIGINT, violations BIGINT, "
               "ms BIGINT, reason STRING",
               rows);
}

}  // namespace

Json RunJson(const lake::RunResult& run) {
  Json json;
  json["run_id"] = run.run_id;
  json["status"] = lake::StatusName(run.status);
  json["duration_ms"] = run.duration_ms;
  json["views"] = Json::array();
  for (const lake::ViewResult& view : run.views) json["views"].push_back(runs::RefreshJson(view));
  json["warnings"] = run.warnings;
  return json;
}

void ShowProblems(const lake::RunResult& run) {
  for (const lake::ViewResult& view : run.views) {
    for (const std::string& warning : view.warnings) ShowWarning(warning);
    if (view.status == lake::Status::kFailed && view.error) ShowError(*view.error, view.name.ToString());
  }
  for (const std::string& warning : run.warnings) ShowWarning(warning);
}

void ReportRun(const lake::RunResult& run, Format format) {
  if (!run.views.empty() || format != Format::kTable || run.origin.trigger == lake::RunTrigger::kRefresh)
    PrintRun(run, format);
  FlushResults();
  ShowProblems(run);
  if (format == Format::kJson) return;
  if (run.views.empty() && run.origin.trigger == lake::RunTrigger::kRefresh) {
    ShowNote("the lake has no materialized views");
    return;
  }
  ShowNote(fmt::format("run {}: {} after {} ms", run.run_id, ToLower(lake::StatusName(run.status)),
                       WithThousands(run.duration_ms)));
}

ProgressLine::~ProgressLine() {
  if (total_ > 0) std::fputs("\r\x1b[K", stderr);
}

pipeline::Progress ProgressLine::Callbacks() {
  if (!IsTerminal(stderr)) return {};
  return {.run_started = [this](const std::vector<lake::ObjectName>& views) { total_ = views.size(); },
          .view_started =
              [this](const lake::ObjectName& view) {
                running_.push_back(view);
                Draw();
              },
          .view_finished =
              [this](const lake::ViewResult& view) {
                std::erase(running_, view.name);
                finished_ = std::min(finished_ + 1, total_);
                Draw();
              }};
}

void ProgressLine::Draw() const {
  // Wrapping is off while the line is written, since a wrapped line could not be erased.
  const std::string line = fmt::format("\r\x1b[K\x1b[?7l[{}/{}] {}\x1b[?7h", finished_, total_, JoinNames(running_));
  std::fputs(line.c_str(), stderr);
}

}  // namespace mlv::cli
