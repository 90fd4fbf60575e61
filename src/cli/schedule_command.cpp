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

enum class ScheduleAction : uint8_t { kList, kAdd, kPause, kResume, kRemove };

/// `mlv schedule [list | add | pause | resume | remove]`, which are other spellings of statements.
struct ScheduleCommand {
  ScheduleAction action = ScheduleAction::kList;
  std::string name;
  std::vector<std::string> selectors;
  /// The trigger in SQL, as CREATE SCHEDULE spells it.
  std::string trigger;
  std::optional<std::string> time_zone;
  bool is_full = false;
  bool is_atomic = false;
};

std::string StatementOf(const ScheduleCommand& command) {
  using enum ScheduleAction;
  if (command.action == kList) return "SHOW SCHEDULES";
  if (command.action == kRemove) return "DROP SCHEDULE " + Quote(command.name);
  if (command.action != kAdd)
    return fmt::format("ALTER SCHEDULE {} {}", Quote(command.name), command.action == kPause ? "PAUSE" : "RESUME");
  std::string selectors;
  for (const std::string& selector : command.selectors)
    selectors += (selectors.empty() ? " FOR " : ", ") + QuoteString(selector);
  sql::ParseTrigger(command.trigger);  // This ensures that the text is a trigger and nothing more.
  return fmt::format("CREATE OR REPLACE SCHEDULE {}{} {}\n{}{}{}", Quote(command.name), selectors, command.trigger,
                     command.time_zone ? " TIME ZONE " + QuoteString(*command.time_zone) : "",
                     command.is_full ? " FULL" : "", command.is_atomic ? " ATOMIC" : "");
}

bool ManageSchedules(const ScheduleCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  try {
    statements::Session(*lake).Run(StatementOf(command), *MakeQueryPrinter(invocation.format));
  } catch (const Error& error) {
    // The position is dropped, since the user did not write the statement.
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
  return true;
}

}  // namespace

void AddScheduleCommand(CommandList& commands) {
  const auto declared = commands.Add("schedule", "List and manage the schedules that `mlv serve` keeps",
                                     kScheduleExamples, ManageSchedules);
  CLI::App& app = declared.app;
  ScheduleCommand& command = declared.options;
  const auto add_action = [&](const char* name, ScheduleAction action, const char* help) -> CLI::App& {
    CLI::App& subcommand = AddSubcommand(app, name, command.action, action, help);
    if (action != ScheduleAction::kList) subcommand.add_option("NAME", command.name)->required()->type_name("");
    return subcommand;
  };
  app.require_subcommand(0, 1);
  add_action("list", ScheduleAction::kList, "List the schedules; the default");
  CLI::App& add = add_action("add", ScheduleAction::kAdd, "Create a schedule, or replace one");
  add.add_option("SELECTOR", command.selectors, "By default every view and task")->type_name("");
  add.add_option("--when", command.trigger, "A trigger, as CREATE SCHEDULE spells it")
      ->required()
      ->option_text("TRIGGER");
  AddText(add, "--time-zone", command.time_zone, "IANA's or Windows's name; by default UTC")->option_text("ZONE");
  add.add_flag("--full", command.is_full, "Always rebuild");
  add.add_flag("--atomic", command.is_atomic, "Publish all the views of a run, or none");
  add_action("pause", ScheduleAction::kPause, "Stop a schedule from firing");
  add_action("resume", ScheduleAction::kResume, "Let it fire again");
  add_action("remove", ScheduleAction::kRemove, "Drop a schedule");
}

}  // namespace mlv::cli
