#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <list>

#include "base/error.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/terminal.h"
#include "schedule/commands.h"

namespace mlv::cli {
namespace {

constexpr auto kExamples = R"(Examples:
  mlv load orders.csv --into bronze.orders
  mlv sql "CREATE MATERIALIZED LAKE VIEW large AS SELECT * FROM bronze.orders WHERE total > 100"
  mlv refresh

`mlv COMMAND --help` says more. Exit status: 0 done, 1 the work failed, 2 wrong usage.)";

constexpr auto kSqlExamples = R"(With neither TEXT nor a file, it reads standard input, or is a shell on a terminal.

Examples:
  mlv sql "SELECT count(*) FROM bronze.orders"
  mlv sql -f views.sql
  mlv sql --format csv "SELECT * FROM gold.sales" > sales.csv)";

constexpr auto kLoadExamples = R"(Examples:
  mlv load orders.csv --into bronze.orders
  mlv load exports/ --into bronze.orders --mode append
  mlv load 'logs/**/*.jsonl.gz' --into bronze.events
  mlv load prices.csv --into bronze.prices --schema 'price DECIMAL(10,2)' --date-order dmy)";

constexpr auto kRefreshExamples = R"(A selector is schema.view, schema.*, tag:NAME or area:NAME.
+x adds what is upstream of x, and x+ what is downstream.

Examples:
  mlv refresh
  mlv refresh +gold.sales
  mlv refresh 'silver.*' --full)";

constexpr auto kScheduleExamples = R"text(Examples:
  mlv schedule add often area:sales --when 'every 15 minutes'
  mlv schedule add nightly +gold.sales --when "daily at '03:00'" --time-zone Europe/Paris
  mlv schedule add workdays --when "cron '30 6 * * MON-FRI'"
  mlv schedule add landed Files/orders/+ --when 'on change quiet 30 seconds'
  mlv schedule pause often)text";

constexpr auto kRejectsExamples = R"(In SQL, the same rows are SELECT * FROM rejected_rows(VIEW).

Examples:
  mlv rejects silver.orders
  mlv rejects silver.orders --rule has_customer --limit 10
  mlv rejects silver.orders --format csv > rejects.csv)";

constexpr auto kReportExamples = R"(Selectors are those of `mlv refresh`. A DATE is a day such as 2026-05-01, a time
such as '2026-05-01 08:30', or a span back from now such as 12h, 7d or 4w. Days and times are in UTC.

Examples:
  mlv report
  mlv report 'silver.*' --since 7d
  mlv report --since 2026-05-01 --until 2026-05-31 --html may.html)";

constexpr auto kExplainExamples = R"(Examples:
  mlv explain gold.sales
  mlv explain gold.sales --incremental --sql)";

constexpr auto kVerifyExamples = R"(Examples:
  mlv verify
  mlv verify +gold.sales)";

constexpr auto kListExamples = R"(Examples:
  mlv ls
  mlv ls --lake s3://sales/lake --format json)";

constexpr auto kRunsExamples = R"(Examples:
  mlv runs --limit 5
  mlv runs 8a791fea
  mlv runs 8a791fea --retry)";

std::string CheckSize(const std::string& text) {
  constexpr std::array<std::string_view, 8> kUnits = {"kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib"};
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
  const bool valid = number > 0 && std::ranges::find(kUnits, ToLower(Trim(end))) != kUnits.end();
  return valid ? "" : fmt::format("{} is not a size such as 500MB or 2GB", text);
}

// It becomes part of a file's name.
std::string CheckToken(const std::string& text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos
             ? ""
             : "it has other characters than a-z, 0-9 and -";
}

std::string CheckCount(const std::string& text) {
  const bool valid = std::ranges::all_of(text, IsDigit) && text.find_first_not_of('0') != std::string::npos;
  return valid ? "" : fmt::format("{} is not a whole number above 0", text);
}

void AddMode(CLI::App& app, refresh::Mode& mode) {
  CLI::Option* full =
      app.add_flag_callback("--full", [&mode] { mode = refresh::Mode::kFull; }, "Rebuild, even if nothing changed");
  app.add_flag_callback(
         "--incremental", [&mode] { mode = refresh::Mode::kIncrementalOnly; }, "Fail rather than rebuild")
      ->excludes(full);
}

void AddLoadOptions(CLI::App& app, LoadCommand& load) {
  constexpr auto kGroup = "HOW TO READ (by default, as the files show; switches have opposites such as --no-header)";
  app.add_option("--schema", load.request.schema, "Types for some columns, or all names for a file without a header")
      ->option_text("'a INT, b'");
  app.add_flag("--force", load.request.force, "Append files that are already loaded too");
  app.add_flag("--skip-loaded", load.request.skips_loaded,
               "Where a file may have been loaded before, take it that it was");
  for (const ingest::ReadOptionSpec& spec : ingest::ReadOptionSpecs()) {
    const auto set = [&load, &spec](const std::string& value) { load.options[std::string(spec.key)] = value; };
    const std::string help(spec.help);
    const std::string flag(spec.flag);
    if (spec.value.empty()) {
      app.add_flag_callback(flag, [set] { set("true"); }, help)->group(kGroup);
      app.add_flag_callback("--no-" + flag.substr(2), [set] { set("false"); })->group("");
    } else {
      app.add_option_function<std::string>(flag, set, help)->option_text(std::string(spec.value))->group(kGroup);
    }
  }
}

std::string NameBeforeEquals(const std::string& text, const std::string& option) {
  if (text.find('=') == std::string::npos) throw CLI::ValidationError(option + " takes a name, then = and a value");
  return text.substr(0, text.find('='));
}

// The variable reaches the runs that a server starts, too.
void AllowCommand(const std::string& text) {
  const std::string name = NameBeforeEquals(text, "--allow-command");
  setenv(schedule::VariableOfCommand(name).c_str(), text.substr(name.size() + 1).c_str(), 1);
}

void AddScheduleActions(CLI::App& app, ScheduleCommand& command) {
  const auto add_action = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& action = *app.add_subcommand(name, help)->footer(kScheduleExamples)->callback([&command, name] {
      command.action = name;
    });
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

/// Declares the options and commands, and fills in an invocation as it parses.
class ArgumentParser final : public CommandList {
 public:
  ArgumentParser() : app_("LakeViews keeps Delta tables equal to the Spark SQL queries that define them.", "mlv") {
    app_.fallthrough()->require_subcommand(0, 1)->footer(kExamples);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    AddCommonOptions();
    AddCommandsThatWrite();
    AddCommandsThatLook();
    AddCommandsOnQuality();
    AddProjectCommands(*this);
    AddTestCommand(*this);
    AddDiffCommand(*this);
    AddExchangeCommands(*this);
    AddCommandsOfServer();
    AddCompletionCommand(*this);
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
    if (auto* serve = std::get_if<ServeCommand>(&invocation_.command))
      serve->options.lake.database = invocation_.database;
    return invocation_;
  }

  CLI::App& Add(const std::string& name, const std::string& help, const char* footer, Action action) override {
    return AddCommand(name, actions_.emplace_back(std::move(action)), help, footer);
  }

 private:
  template <typename Kind>
  CLI::App& AddCommand(const std::string& name, Kind& command, const std::string& help, const char* footer = "") {
    names_.push_back(name);
    return *app_.add_subcommand(name, help)->group("COMMANDS")->footer(footer)->callback([this, &command] {
      invocation_.command = command;
    });
  }

  /// The variable reaches the runs that a server starts, too.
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
        "Let views run the Python functions that are stored with them");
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

  void AddCommandsThatWrite() {
    CLI::App& sql = AddCommand("sql", sql_, "Run Spark SQL statements, stopping at the first error", kSqlExamples);
    CLI::Option* text = AddText(sql, "TEXT", sql_.text, "Statements, separated by semicolons");
    AddText(sql, "-f,--file", sql_.file, "A script, or a Fabric notebook")->option_text("FILE")->excludes(text);
    AddText(sql, "--parquet", sql_.parquet_file, "Write the last result to a file, and print none")
        ->option_text("FILE");

    CLI::App& load = AddCommand("load", load_, "Write CSV, JSON or Parquet files to a table", kLoadExamples);
    load.add_option("PATH", load_.request.paths, "Files, folders, or globs in quotes")->required()->type_name("");
    load.add_option("--into", load_.request.table, "The table; its schema is created if needed")
        ->required()
        ->option_text("SCHEMA.TABLE");
    AddChoice(load, "--mode", load_.request.mode, {"create", "append", "replace"}, "By default the table must be new");
    AddLoadOptions(load, load_);

    CLI::App& refresh =
        AddCommand("refresh", refresh_, "Bring views up to date, in dependency order", kRefreshExamples);
    refresh.add_option("SELECTOR", refresh_.selectors, "By default every view")->type_name("");
    AddMode(refresh, refresh_.mode);
    CLI::Option* atomic =
        refresh.add_flag("--atomic", refresh_.origin.is_atomic, "Build every view first, and publish all or none");
    refresh
        .add_flag("--upstream-lakes", refresh_.with_upstream_lakes,
                  "Add all that is upstream, in writable attached lakes too")
        ->excludes(atomic);
    refresh.add_option("--run-id", refresh_.origin.run_id)->check(CheckToken)->group("");
    refresh.add_option("--trigger", refresh_.origin.trigger)->check(CheckToken)->group("");
    refresh.add_option("--schedule", refresh_.origin.schedule)->transform(lake::FoldNamePart)->group("");

    AddScheduleActions(
        AddCommand("schedule", schedule_, "List and manage the schedules that `mlv serve` keeps", kScheduleExamples),
        schedule_);
  }

  void AddCommandsThatLook() {
    CLI::App& explain =
        AddCommand("explain", explain_, "Say what a refresh of a view would do now, and why", kExplainExamples);
    explain.add_option("VIEW", explain_.view, "Such as gold.sales")->required()->type_name("");
    explain.add_flag("--sql", explain_.with_sql, "Also print the engine's SQL for the refresh");
    AddMode(explain, explain_.mode);

    CLI::App& verify = AddCommand(
        "verify", verify_, "Compute views again at the source versions they last read, and compare", kVerifyExamples);
    verify.add_option("SELECTOR", verify_.selectors, "By default every view")->type_name("");

    AddCommand("ls", list_, "List the tables and views, with their size and freshness", kListExamples);

    AddLineageCommand(*this);

    CLI::App& runs = AddCommand("runs", runs_, "List the newest runs, or show one", kRunsExamples);
    CLI::Option* id = AddText(runs, "ID", runs_.id, "A run's id, or its first characters");
    CLI::Option* retry = runs.add_flag("--retry", runs_.retries, "Run again what failed or was skipped")->needs(id);
    runs.add_flag("--cancel", runs_.cancels, "Cancel a run that is under way")->needs(id)->excludes(retry);
    runs.add_option("--limit", runs_.limit, "How many runs to list; by default 20")
        ->check(CheckCount)
        ->option_text("N");
  }

  void AddCommandsOnQuality() {
    CLI::App& rejects =
        AddCommand("rejects", rejects_, "Show the rows that a view's rules leave out, and why", kRejectsExamples);
    rejects.add_option("VIEW", rejects_.view, "Such as silver.orders")->required()->type_name("");
    AddText(rejects, "--rule", rejects_.rule, "Only the rows that broke this rule")->option_text("NAME");
    rejects.add_option("--limit", rejects_.limit, "How many rows; by default 100 in a table, and all as CSV or JSON")
        ->check(CheckCount)
        ->option_text("N");

    CLI::App& report = AddCommand("report", report_, "Sum up data quality and failures over time", kReportExamples);
    report.add_option("SELECTOR", report_.selectors, "By default every view that was refreshed")->type_name("");
    AddText(report, "--since", report_.since, "By default 30 days before the end")->option_text("DATE");
    AddText(report, "--until", report_.until, "By default now; a day counts to its end")->option_text("DATE");
    AddText(report, "--html", report_.html_file, "Also write the report as one web page")->option_text("FILE");
  }

  void AddCommandsOfServer() {
    AddServeOptions(AddCommand("serve", serve_, "Run the scheduler, the HTTP API and the web console"), serve_);
    app_.add_subcommand(server::kAnswerCommand)->group("")->callback([this] { invocation_.command = AnswerCommand{}; });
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
  std::list<Action> actions_;
  ServeCommand serve_;
  SqlCommand sql_;
  LoadCommand load_;
  RefreshCommand refresh_;
  ExplainCommand explain_;
  VerifyCommand verify_;
  ListCommand list_;
  RunsCommand runs_;
  ScheduleCommand schedule_;
  RejectsCommand rejects_;
  ReportCommand report_;
};

}  // namespace

std::optional<Invocation> ParseArguments(int argc, const char* const* argv) {
  return ArgumentParser().Parse(argc, argv);
}

}  // namespace mlv::cli
