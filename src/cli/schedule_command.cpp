#include <fmt/format.h>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/printer.h"
#include "sql/parser.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

constexpr auto kScheduleExamples = R"text(Examples:
  mlv schedule add often area:sales --when 'every 15 minutes'
  mlv schedule add nightly +gold.sales --when "daily at '03:00'" --time-zone Europe/Paris
  mlv schedule add workdays --when "cron '30 6 * * MON-FRI'"
  mlv schedule add landed Files/orders/+ --when 'on change quiet 30 seconds'
  mlv schedule pause often)text";

/// `mlv schedule [list | add | pause | resume | remove]`, which are other spellings of statements.
struct ScheduleCommand {
  std::string action = "list";
  std::string name;
  std::vector<std::string> selectors;
  /// The trigger in SQL, as CREATE SCHEDULE spells it.
  std::string trigger;
  std::optional<std::string> time_zone;
  bool is_full = false;
  bool is_atomic = false;
};

std::string StatementOf(const ScheduleCommand& command) {
  if (command.action == "list") return "SHOW SCHEDULES";
  if (command.action == "remove") return "DROP SCHEDULE " + Quote(command.name);
  if (command.action != "add") return fmt::format("ALTER SCHEDULE {} {}", Quote(command.name), ToUpper(command.action));
  std::string selectors;
  for (const std::string& selector : command.selectors)
    selectors += (selectors.empty() ? " FOR " : ", ") + QuoteString(selector);
  sql::ParseTrigger(command.trigger);  // This ensures that the text is a trigger and nothing more.
  return fmt::format("CREATE OR REPLACE SCHEDULE {}{} {}\n{}{}{}", Quote(command.name), selectors, command.trigger,
                     command.time_zone ? " TIME ZONE " + QuoteString(*command.time_zone) : "",
                     command.is_full ? " FULL" : "", command.is_atomic ? " ATOMIC" : "");
}

bool ManageSchedules(const ScheduleCommand& command, lake::Lake& lake, Format format) {
  lake.RequireExists();
  try {
    statements::Session(lake).Run(StatementOf(command), *MakeQueryPrinter(format));
  } catch (const Error& error) {
    // The position is dropped, since the user did not write the statement.
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
  return true;
}

}  // namespace

void AddScheduleCommand(CommandList& commands) {
  const auto declared = AddLakeCommand(commands, "schedule", "List and manage the schedules that `mlv serve` keeps",
                                       kScheduleExamples, ManageSchedules);
  CLI::App& app = declared.app;
  ScheduleCommand& command = declared.options;
  const auto add_action = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& action = AddAction(app, command.action, name, help);
    if (std::string_view(name) != "list") action.add_option("NAME", command.name)->required()->type_name("");
    return action;
  };
  app.require_subcommand(0, 1);
  add_action("list", "List the schedules; the default");
  CLI::App& add = add_action("add", "Create a schedule, or replace one");
  add.add_option("SELECTOR", command.selectors, "By default every view and task")->type_name("");
  add.add_option("--when", command.trigger, "A trigger, as CREATE SCHEDULE spells it")
      ->required()
      ->option_text("TRIGGER");
  AddText(add, "--time-zone", command.time_zone, "IANA's or Windows's name; by default UTC")->option_text("ZONE");
  add.add_flag("--full", command.is_full, "Always rebuild");
  add.add_flag("--atomic", command.is_atomic, "Publish all the views of a run, or none");
  add_action("pause", "Stop a schedule from firing");
  add_action("resume", "Let it fire again");
  add_action("remove", "Drop a schedule");
}

}  // namespace mlv::cli
