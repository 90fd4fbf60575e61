// The commands that bring a project's views to a lake, and take them back.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error_code.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/program.h"
#include "cli/run_printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "pipeline/rollback.h"
#include "project/apply.h"
#include "project/init.h"
#include "project/plan_text.h"
#include "statements/runs.h"

namespace mlv::cli {
namespace {

constexpr auto kPlanExamples = R"(Examples:
  mlv plan --target prod
  mlv plan --target prod --markdown > plan.md)";

constexpr auto kApplyExamples = R"(Examples:
  mlv apply --target dev
  mlv apply --target prod --prune)";

constexpr auto kInitExamples = R"(Examples:
  mlv init
  mlv init shop)";

constexpr auto kRollbackExamples = R"(`mlv runs` lists the runs and their ids.

Examples:
  mlv rollback 8a791fea)";

struct PlanOptions {
  bool as_markdown = false;
  bool sets_exit_code = false;
};

struct ApplyOptions {
  bool prunes = false;
};

struct RollbackOptions {
  std::string run_id;
};

struct InitOptions {
  std::string folder = ".";
};

struct ProjectInLake {
  std::unique_ptr<lake::Lake> lake;
  project::Project project;
};

ProjectInLake ReadChosenProject(const Invocation& invocation) {
  project::Config config = project::RequireConfig();
  project::Target target = project::ChooseTarget(config, invocation.place);
  std::unique_ptr<lake::Lake> lake = OpenLake(target, invocation);
  project::Project project = project::ReadProject(std::move(config), std::move(target), *lake);
  return {std::move(lake), std::move(project)};
}

void PrintChangesAsText(const std::vector<project::Change>& changes) {
  constexpr std::array kStyles{Style::kGreen, Style::kYellow, Style::kYellow, Style::kDim, Style::kRed, Style::kRed};
  for (const project::Change& change : changes) {
    const Style style = kStyles.at(static_cast<size_t>(change.action));
    WriteResults(fmt::format("{} {} {}{}{}\n", Styled(fmt::format("{:<8}", ActionName(change.action)), style, stdout),
                             change.KindName(), Styled(Printable(change.name.ToString()), Style::kBold, stdout),
                             change.reasons.empty() ? "" : ": ",
                             Printable(fmt::to_string(fmt::join(change.reasons, "; ")))));
    for (const project::ColumnChange& column : change.columns)
      WriteResults(fmt::format("{:11}{}\n", "", Printable(column.Describe())));
  }
}

void PrintChangesAsRows(const std::vector<project::Change>& changes, Format format) {
  std::vector<Row> rows;
  for (const project::Change& change : changes) {
    std::vector<std::string> columns(change.columns.size());
    std::ranges::transform(change.columns, columns.begin(), &project::ColumnChange::Describe);
    rows.push_back({Value(ActionName(change.action)), Value(change.name.ToString()), Value(change.KindName()),
                    Value(fmt::to_string(fmt::join(change.reasons, "; "))),
                    Value(fmt::to_string(fmt::join(columns, "; ")))});
  }
  PrintListing(format, "action STRING, name STRING, kind STRING, why STRING, columns STRING", rows);
}

void ShowOutcomeOfPlan(const project::Plan& plan, const project::Target& target) {
  for (const Error& error : plan.errors) ShowError(error);
  for (const std::string& warning : plan.warnings) ShowWarning(warning);
  ShowNote(fmt::format("{}: {}", target.name.empty() ? target.lake : "target " + target.name, Summarize(plan)));
}

bool ShowPlan(const PlanOptions& options, const Invocation& invocation) {
  const auto [lake, project] = ReadChosenProject(invocation);
  const project::Plan plan = MakePlan(project, *lake);
  if (options.as_markdown) {
    WriteResults(PlanMarkdown(plan, project.target.name));
  } else if (invocation.format == Format::kJson) {
    WriteResults(Dump(PlanJson(plan, project.target)) + '\n');
  } else {
    invocation.format == Format::kTable ? PrintChangesAsText(plan.changes)
                                        : PrintChangesAsRows(plan.changes, invocation.format);
  }
  ShowOutcomeOfPlan(plan, project.target);
  if (plan.errors.empty() && options.sets_exit_code && !plan.changes.empty()) throw HasChanges();
  return plan.errors.empty();
}

project::Applied ApplyWithProgress(const project::Project& project, lake::Lake& lake, bool prunes, Format format) {
  const CancelOnInterrupt interruptible;
  ProgressLine progress;
  const auto show = [&](const project::Plan& plan) {
    if (format == Format::kTable) PrintChangesAsText(plan.changes);
    ShowOutcomeOfPlan(plan, project.target);
  };
  return Apply(project, lake, {.prunes = prunes, .planned = show, .progress = progress.Callbacks()});
}

bool ApplyProject(const ApplyOptions& options, const Invocation& invocation) {
  const auto [lake, project] = ReadChosenProject(invocation);
  project::Applied applied = ApplyWithProgress(project, *lake, options.prunes, invocation.format);
  const bool is_published = applied.run && applied.run->status == lake::Status::kCompleted;
  // A failed apply leaves the lake as it was, so webhooks hear only of one that was published.
  if (is_published) statements::NotifyWebhooks(*lake, *applied.run);
  if (invocation.format == Format::kJson) {
    Json json = PlanJson(applied.plan, project.target);
    json["run"] = applied.run ? RunJson(*applied.run) : Json();
    WriteResults(Dump(json) + '\n');
    if (applied.run) ShowProblems(*applied.run);
  } else if (applied.run) {
    ReportRun(*applied.run, invocation.format);
  }
  return applied.run ? is_published : applied.plan.errors.empty();
}

bool RollBackRun(const RollbackOptions& options, const Invocation& invocation) {
  const pipeline::Rollback rollback = pipeline::RollBack(*OpenLake(invocation), options.run_id);
  for (const std::string& note : rollback.notes) ShowNote(note);
  if (rollback.run.run_id.empty()) {
    ShowProblems(rollback.run);
    throw Error(ErrorCode::kCannotRollBack, "the lake has no change of that run to take back");
  }
  ReportRun(rollback.run, invocation.format);
  return rollback.run.status == lake::Status::kCompleted;
}

bool InitProject(const InitOptions& options, const Invocation& /*invocation*/) {
  for (const std::string& path : project::StartProject(options.folder)) ShowNote("wrote " + path);
  ShowNote(fmt::format("next, in {}:", options.folder == "." ? "this folder" : options.folder));
  for (const char* command :
       {"test --unit", "apply", "load data/orders.csv --into bronze.orders --mode append", "refresh"})
    ShowNote(fmt::format("  mlv {}", command));
  return true;
}

}  // namespace

void AddProjectCommands(CommandList& commands) {
  const auto init =
      commands.Add("init", "Start a project: views, tests and settings as files", kInitExamples, InitProject);
  init.app.add_option("DIR", init.options.folder, "By default this folder")->type_name("");

  const auto plan =
      commands.Add("plan", "Check a project, and show what applying it would change", kPlanExamples, ShowPlan);
  plan.app.add_flag("--markdown", plan.options.as_markdown, "For a comment on a pull request");
  plan.app.add_flag("--exit-code", plan.options.sets_exit_code, "Exit with 3 if anything would change");

  const auto apply = commands.Add("apply", "Build what a project changes, and publish all of it or none",
                                  kApplyExamples, ApplyProject);
  apply.app.add_flag("--prune", apply.options.prunes,
                     "Also remove the views, tasks and schedules that it no longer declares");

  const auto rollback =
      commands.Add("rollback", "Put back the views that a run changed", kRollbackExamples, RollBackRun);
  rollback.app.add_option("RUN", rollback.options.run_id, "A run's id, or its first characters")
      ->required()
      ->check(CheckNotEmpty)
      ->type_name("");
}

}  // namespace mlv::cli
