// The commands that run statements and load files.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/notebook_run.h"
#include "cli/parquet_printer.h"
#include "cli/printer.h"
#include "cli/progress_bar.h"
#include "cli/script.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "exchange/notebook/notebook.h"
#include "ingest/load.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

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

struct LoadCommand {
  ingest::LoadRequest request;
  /// The read options as they were given, for formats::ParseReadOptions.
  std::map<std::string, std::string> options;
};

void AddLoadOptions(CLI::App& app, LoadCommand& load) {
  constexpr auto kGroup = "HOW TO READ (by default, as the files show; switches have opposites such as --no-header)";
  app.add_option("--schema", load.request.schema, "Types for some columns, or all names for a file without a header")
      ->option_text("'a INT, b'");
  app.add_flag("--merge-schema", load.request.merges_schema, "When appending, add the columns that the table lacks");
  app.add_flag("--force", load.request.force, "Append files that are already loaded too");
  app.add_flag("--skip-loaded", load.request.skips_loaded,
               "Where a file may have been loaded before, take it that it was");
  for (const formats::ReadOptionSpec& spec : formats::ReadOptionSpecs()) {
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

std::string ListColumns(const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema) columns.push_back(QuoteIfNeeded(field.name) + " " + field.type.ToSql());
  return fmt::format("columns: {}", fmt::join(columns, ", "));
}

formats::ReadOptions ParseReadFlags(const LoadCommand& command) try {
  return formats::ParseReadOptions(command.options, formats::OptionStyle::kFlags);
} catch (const Error& error) {
  throw Error({.code = ErrorCode::kUsage, .message = error.message(), .hint = error.details().hint});
}

ingest::LoadResult LoadWithProgress(const LoadCommand& command, lake::Lake& lake) {
  ProgressBar bar;
  ingest::LoadRequest request = command.request;
  request.options = ParseReadFlags(command);
  request.progress = bar.Callback();
  const CancelOnInterrupt interruptible;
  return ingest::Load(lake, request);
}

bool RunSql(const SqlCommand& command, lake::Lake& lake, Format format) {
  if (!command.text && !command.file && !command.parquet_file && IsTerminal(stdin)) {
    RunShell(lake, format);
    return true;
  }
  const std::string file = exchange::FindNotebookFile(command.file.value_or(""));
  const std::string script = ReadScript(command.file ? SqlCommand{.file = file} : command);
  const CancelOnInterrupt interruptible;
  const std::unique_ptr<Printer> printer =
      command.parquet_file ? MakeParquetPrinter(lake.database(), *command.parquet_file) : MakeQueryPrinter(format);
  if (exchange::IsNotebook(file, script)) {
    RunNotebook({.name = file.empty() || file == "-" ? "the input" : file,
                 .text = script,
                 .may_skip_code = command.may_skip_code},
                lake, *printer);
  } else {
    statements::Session(lake).Run(script, *printer, file);
  }
  return true;
}

bool LoadFiles(const LoadCommand& command, lake::Lake& lake, Format format) {
  const ingest::LoadResult result = LoadWithProgress(command, lake);
  for (const std::string& note : result.notes) ShowWarning(Printable(note));
  if (format == Format::kTable) {
    if (result.sets_columns) ShowNote(Printable(ListColumns(result.schema)));
    WriteResults(fmt::format("loaded {} from {} into {}\n", Counted(result.rows, "row"),
                             Counted(result.files_read, "file"), result.table));
    return true;
  }
  MakePrinter(format)->Print(
      {{"table", TypeId::kString}, {"files", TypeId::kLong}, {"rows", TypeId::kLong}, {"version", TypeId::kLong}},
      {{Value(result.table), Value(result.files_read), Value(result.rows), Value(result.version)}});
  return true;
}

}  // namespace

void AddTableCommands(CommandList& commands) {
  auto [sql_app, sql] =
      AddLakeCommand(commands, "sql", "Run Spark SQL statements, stopping at the first error", kSqlExamples, RunSql);
  CLI::Option* text = AddText(sql_app, "TEXT", sql.text, "Statements, separated by semicolons");
  AddText(sql_app, "-f,--file", sql.file, "A script, or a Fabric notebook")->option_text("FILE")->excludes(text);
  AddText(sql_app, "--parquet", sql.parquet_file, "Write the last result to a file, and print none")
      ->option_text("FILE");
  sql_app.add_flag("--skip-code", sql.may_skip_code, "Succeed even if a notebook's code is passed over");

  auto [app, load] =
      AddLakeCommand(commands, "load", "Write CSV, JSON or Parquet files to a table", kLoadExamples, LoadFiles);
  app.add_option("PATH", load.request.paths, "Files, folders, or globs in quotes")->required()->type_name("");
  app.add_option("--into", load.request.table, "The table; its schema is created if needed")
      ->required()
      ->option_text("SCHEMA.TABLE");
  AddChoice(app, "--mode", load.request.mode, {"create", "append", "replace"}, "By default the table must be new");
  AddLoadOptions(app, load);
}

}  // namespace mlv::cli
