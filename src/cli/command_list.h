#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/scanning.h"
#include "cli/arguments.h"
#include "cli/lake_location.h"
#include "refresh/mode.h"

// Each command declares its own options, in its own file.
namespace mlv::cli {

class CommandList {
 public:
  virtual ~CommandList() = default;
  /// The action runs after the options that are added to the result have been parsed, so it must own their values. A
  /// command without `help` is hidden.
  virtual CLI::App& Add(const std::string& name, const std::string& help, const char* footer, Action action) = 0;
};

void AddTableCommands(CommandList& commands);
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
void AddExchangeCommands(CommandList& commands);

template <typename Options>
struct DeclaredCommand {
  CLI::App& app;
  Options& options;
};

/// Adds a command that works on the chosen lake. The caller then declares its options.
template <typename Options>
DeclaredCommand<Options> AddLakeCommand(CommandList& commands, const std::string& name, const std::string& help,
                                        const char* footer, bool (*run)(const Options&, lake::Lake&, Format)) {
  const auto options = std::make_shared<Options>();
  const auto action = [options, run](const Invocation& invocation) {
    return run(*options, *OpenLake(invocation), invocation.format);
  };
  return {commands.Add(name, help, footer, action), *options};
}

/// Adds a subcommand, as in `mlv schedule pause`. If it is given, `chosen` becomes its name.
inline CLI::App& AddAction(CLI::App& command, std::string& chosen, const char* name, const char* help) {
  return *command.add_subcommand(name, help)->footer(command.get_footer())->callback([&chosen, name] {
    chosen = name;
  });
}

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
