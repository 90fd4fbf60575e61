#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/terminal.h"
#include "engine/spark/spark_engine.h"
#include "lake/engines.h"
#include "schedule/commands.h"

namespace mlv::cli {
namespace {

constexpr auto kExamples = R"(Examples:
  mlv load orders.csv --into bronze.orders
  mlv sql "CREATE MATERIALIZED LAKE VIEW large AS SELECT * FROM bronze.orders WHERE total > 100"
  mlv refresh

`mlv COMMAND --help` says more. Exit status: 0 done, 1 the work failed, 2 wrong usage.)";

std::string CheckSize(const std::string& text) {
  constexpr std::array<std::string_view, 8> kUnits = {"kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib"};
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
  const bool valid = number > 0 && std::ranges::find(kUnits, ToLower(Trim(end))) != kUnits.end();
  return valid ? "" : fmt::format("{} is not a size such as 500MB or 2GB", text);
}

std::string NameBeforeEquals(const std::string& text, const std::string& option) {
  if (text.find('=') == std::string::npos) throw CLI::ValidationError(option + " takes a name, then = and a value");
  return text.substr(0, text.find('='));
}

// Stores the command in an environment variable, so that it also reaches the runs that a server starts.
void AllowCommand(const std::string& text) {
  const std::string name = NameBeforeEquals(text, "--allow-command");
  setenv(schedule::VariableOfCommand(name).c_str(), text.substr(name.size() + 1).c_str(), 1);
}

/// Declares the options and commands, and fills in an invocation as it parses.
class ArgumentParser {
 public:
  ArgumentParser() : app_("LakeViews keeps Delta tables equal to the Spark SQL queries that define them.", "mlv") {
    app_.fallthrough()->require_subcommand(0, 1)->footer(kExamples);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    AddCommonOptions();
    CommandList commands(app_, invocation_.command);
    for (const auto add :
         {AddSqlCommand,     AddLoadCommand,   AddRefreshCommand,   AddScheduleCommand, AddExplainCommand,
          AddVerifyCommand,  AddDoctorCommand, AddListCommand,      AddLineageCommand,  AddRunsCommand,
          AddRejectsCommand, AddTraceCommand,  AddEraseCommand,     AddReportCommand,   AddProjectCommands,
          AddTestCommand,    AddDiffCommand,   AddImportCommand,    AddExportCommand,   AddServeCommand,
          AddTokenCommand,   AddWorkerCommand, AddCompletionCommand}) {
      add(commands);
    }
    for (const CLI::App* command : std::as_const(app_).get_subcommands(IsShownCommand))
      names_.push_back(command->get_name());
  }

  std::optional<Invocation> Parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      WriteResults(app_.help());
      return std::nullopt;
    } catch (const CLI::CallForVersion&) {
      WriteResults("mlv " MLV_VERSION "\n");
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      ThrowUsage(error.what());
    }
    if (app_.get_subcommands().empty()) ThrowUsage(fmt::format("a command is required: {}", fmt::join(names_, ", ")));
    return invocation_;
  }

 private:
  /// Adds an option that sets an environment variable, so that it also reaches the runs that a server starts.
  CLI::Option* AddVariable(const char* name, const char* variable, const char* help) {
    return app_.add_option_function<std::string>(
        name, [variable](const std::string& value) { setenv(variable, value.c_str(), 1); }, help);
  }

  void AddCommonOptions() {
    app_.option_defaults()->take_last();
    app_.set_version_flag("--version", "", "Print the version and exit");
    AddText(app_, "--lake", invocation_.place.lake, "By default $MLV_LAKE, the lake in the nearest mlv.toml, or ./lake")
        ->option_text("PATH");
    AddText(app_, "--target", invocation_.place.target, "A target of mlv.toml; by default $MLV_TARGET, or its default")
        ->option_text("NAME");
    AddChoice(app_, "--format", invocation_.format, {"table", "csv", "json"}, "How results are printed");
    app_.add_option("--threads", invocation_.database.threads, "By default one for each core")
        ->check(CheckCount)
        ->option_text("N");
    app_.add_option("--memory-limit", invocation_.database.memory_limit, "Such as 2GB; work beyond it spills to disk")
        ->check(CheckSize)
        ->option_text("SIZE");
    app_.add_option("--spill-limit", invocation_.database.spill_limit, "By default half of the free space in $TMPDIR")
        ->check(CheckSize)
        ->option_text("SIZE");
    AddVariable("--engine", lake::kEngineVariable, "What computes queries, and views that name no engine")
        ->check(CLI::IsMember({"embedded", "spark"}))
        ->option_text("embedded|spark");
    AddVariable("--spark", engine::spark::kAddressVariable,
                "sc://HOST or a master's URL; by default $MLV_SPARK or local[*]")
        ->option_text("URL");
    app_.add_flag_callback(
        "--allow-python", [] { setenv(engine::spark::kAllowPythonVariable, "1", 1); },
        "Run a notebook's Python cells, and the Python that views store");
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    const auto set_variable = [this](const std::string& text) {
      invocation_.place.variables.insert_or_assign(NameBeforeEquals(text, "--var"), text.substr(text.find('=') + 1));
    };
    app_.add_option_function<std::string>("--var", set_variable, "Set a variable of the project")
        ->trigger_on_parse()
        ->option_text("NAME=VALUE");
    app_.add_option_function<std::string>("--allow-command", AllowCommand, "Let tasks of this name run a shell command")
        ->trigger_on_parse()
        ->option_text("NAME=COMMAND");
  }

  [[noreturn]] void ThrowUsage(std::string message) const {
    const std::vector<const CLI::App*> chosen = app_.get_subcommands([](const CLI::App* app) { return app->parsed(); });
    std::string hint = fmt::format("See `mlv {}--help`.", chosen.empty() ? "" : chosen.front()->get_name() + " ");
    const std::vector<std::string> unknown = app_.remaining();
    if (chosen.empty() && !unknown.empty() && !unknown.front().starts_with('-')) {
      message = fmt::format("there is no command {}", Quote(unknown.front()));
      if (std::string near = SuggestNames(unknown.front(), names_); !near.empty()) hint = std::move(near);
    }
    if (message.starts_with("mlv: ")) message.erase(0, message.find(' ') + 1);
    if (message.starts_with("The ")) message.front() = 't';
    throw Error({.code = ErrorCode::kUsage, .message = std::move(message), .hint = std::move(hint)});
  }

  CLI::App app_;
  std::vector<std::string> names_;
  Invocation invocation_;
};

}  // namespace

std::optional<Invocation> ParseArguments(int argc, const char* const* argv) {
  return ArgumentParser().Parse(argc, argv);
}

}  // namespace mlv::cli
