#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/scanning.h"
#include "cli/arguments.h"
#include "cli/lake_location.h"
#include "refresh/mode.h"

// Each command declares its own options, in its own file.
namespace mlv::cli {

/// A command that has just been added. The caller declares its options on `app`, and binds them to `options`.
template <typename Options>
struct DeclaredCommand {
  CLI::App& app;
  Options& options;
};

/// The options of a command that has none of its own.
struct NoOptions {};

/// Adds commands to the program's parser. Parsing stores the command that the user names in `chosen`.
class CommandList {
 public:
  CommandList(CLI::App& program, Action& chosen) : program_(program), chosen_(chosen) {}

  /// Adds a command that `run` carries out, as an Action does, with the parsed options. One without `help` is hidden.
  template <typename Options>
  DeclaredCommand<Options> Add(const std::string& name, const std::string& help, const char* footer,
                               bool (*run)(const Options&, const Invocation&)) {
    const auto options = std::make_shared<Options>();
    const Action action = [options, run](const Invocation& invocation) { return run(*options, invocation); };
    CLI::App& app = *program_.add_subcommand(name, help)->group(help.empty() ? "" : "COMMANDS")->footer(footer);
    app.callback([&chosen = chosen_, action] { chosen = action; });
    return {app, *options};
  }

 private:
  CLI::App& program_;
  Action& chosen_;
};

inline bool IsShownCommand(const CLI::App* command) { return !command->get_group().empty(); }

void AddSqlCommand(CommandList& commands);
void AddLoadCommand(CommandList& commands);
void AddRefreshCommand(CommandList& commands);
void AddScheduleCommand(CommandList& commands);
void AddExplainCommand(CommandList& commands);
void AddVerifyCommand(CommandList& commands);
void AddDoctorCommand(CommandList& commands);
void AddListCommand(CommandList& commands);
void AddRunsCommand(CommandList& commands);
void AddRejectsCommand(CommandList& commands);
void AddTraceCommand(CommandList& commands);
void AddEraseCommand(CommandList& commands);
void AddReportCommand(CommandList& commands);
void AddServeCommand(CommandList& commands);
void AddTokenCommand(CommandList& commands);
void AddWorkerCommand(CommandList& commands);
void AddLineageCommand(CommandList& commands);
void AddProjectCommands(CommandList& commands);
void AddTestCommand(CommandList& commands);
void AddCompletionCommand(CommandList& commands);
void AddDiffCommand(CommandList& commands);
void AddImportCommand(CommandList& commands);
void AddExportCommand(CommandList& commands);

/// Adds a subcommand, as in `mlv schedule pause`. If it is given, `chosen` becomes `value`.
template <typename Enum>
CLI::App& AddSubcommand(CLI::App& command, const char* name, Enum& chosen, Enum value, const char* help) {
  CLI::App& subcommand = *command.add_subcommand(name, help)->footer(command.get_footer());
  return *subcommand.callback([&chosen, value] { chosen = value; });
}

// A check returns what is wrong with an option's value, or an empty string.

inline std::string CheckNotEmpty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

inline std::string CheckCount(const std::string& text) {
  const bool valid = std::ranges::all_of(text, IsDigit) && text.find_first_not_of('0') != std::string::npos;
  return valid ? "" : fmt::format("{} is not a whole number above 0", text);
}

inline void AddMode(CLI::App& app, refresh::Mode& mode) {
  CLI::Option* full =
      app.add_flag_callback("--full", [&mode] { mode = refresh::Mode::kFull; }, "Rebuild, even if nothing changed");
  app.add_flag_callback(
         "--incremental", [&mode] { mode = refresh::Mode::kIncrementalOnly; }, "Fail rather than rebuild")
      ->excludes(full);
}

/// Adds an option whose value is one of `names`, which must be in the order of the enumerators.
template <typename Enum>
void AddChoice(CLI::App& app, const std::string& option, Enum& target, const std::vector<std::string>& names,
               const std::string& help) {
  const auto choose = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  };
  app.add_option_function<std::string>(option, choose, help)
      ->check(CLI::IsMember(names))
      ->option_text(CLI::detail::join(names, "|"));
}

inline CLI::Option* AddText(CLI::App& app, const std::string& name, std::optional<std::string>& target,
                            const std::string& help) {
  return app.add_option_function<std::string>(
                name, [&target](const std::string& text) { target = text; }, help)
      ->type_name("");
}

}  // namespace mlv::cli
