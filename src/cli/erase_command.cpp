// The command that removes rows from every file of a lake.
#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "erase/erase.h"
#include "lake/lake.h"

namespace mlv::cli {
namespace {

constexpr auto kEraseExamples = R"(It cannot be undone. If it is cut short, give the same command again.

Examples:
  mlv erase bronze.customers --where "email = 'ann@example.com'"
  mlv erase bronze.customers --where "email = 'ann@example.com'" --yes --also ../dev-lake)";

struct EraseCommand {
  std::string table;
  std::string condition;
  bool is_confirmed = false;
  std::vector<std::string> other_lakes;
};

void ShowAsJson(const erase::Outcome& outcome, std::string_view status) {
  Json json{
      {"status", status}, {"objects", Json::array()}, {"deleted", outcome.deleted}, {"unreached", outcome.unreached}};
  for (const erase::Effect& effect : outcome.effects) {
    json["objects"].push_back({{"name", effect.title},
                               {"action", effect.action},
                               {"rows", JsonOrNull(effect.rows)},
                               {"versions_lost", {effect.first_version, effect.last_version}}});
  }
  WriteResults(Dump(json) + '\n');
}

void ShowAsTable(const erase::Outcome& outcome, bool is_done, Format format) {
  std::vector<Row> rows;
  rows.reserve(outcome.effects.size());
  for (const erase::Effect& effect : outcome.effects) {
    rows.push_back({Value(effect.title), Value(effect.action), NumberOrNull(effect.rows),
                    Value(fmt::format("{} to {}", effect.first_version, effect.last_version))});
  }
  PrintListing(format, "object STRING, action STRING, rows BIGINT, versions_lost STRING", rows);
  for (const std::string& text : outcome.deleted) ShowNote((is_done ? "deleted " : "would delete ") + text);
  for (const std::string& text : outcome.unreached) ShowWarning("not reached: " + text);
  if (!is_done) {
    ShowNote("nothing was changed; --yes erases the rows, and ends time travel to those versions");
  } else {
    ShowNote(outcome.unreached.empty() ? "the rows are erased" : "the erasure is incomplete");
  }
}

bool EraseRows(const EraseCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  const CancelOnInterrupt interruptible;
  std::vector<lake::Lake*> others;
  others.reserve(command.other_lakes.size());
  for (const std::string& location : command.other_lakes)
    others.push_back(&lake->Neighbour(storage::Place::Parse(location)));
  erase::Erasure erasure(*lake, lake->ParseName(command.table), trace::Condition(command.condition), others);
  const erase::Outcome outcome = command.is_confirmed ? erasure.CarryOut() : erasure.preview();
  if (invocation.format == Format::kJson) {
    const std::string_view status = outcome.unreached.empty() ? "Completed" : "Incomplete";
    ShowAsJson(outcome, command.is_confirmed ? status : "Preview");
  } else {
    ShowAsTable(outcome, command.is_confirmed, invocation.format);
  }
  return !command.is_confirmed || outcome.unreached.empty();
}

}  // namespace

void AddEraseCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("erase", "Remove rows, and all that came of them, from every file", kEraseExamples, EraseRows);
  app.add_option("TABLE", options.table, "A table, a view of files, or one with history")->required()->type_name("");
  app.add_option("--where", options.condition, "Chooses the rows")->required()->option_text("CONDITION");
  app.add_flag("--yes", options.is_confirmed, "Erase them; without this, only show what that would touch");
  app.add_option("--also", options.other_lakes, "A development lake, or one that reads this; may be repeated")
      ->allow_extra_args(false)
      ->option_text("LAKE");
}

}  // namespace mlv::cli
