// The command that runs statements, a script or a notebook.

#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/notebook_run.h"
#include "cli/parquet_printer.h"
#include "cli/printer.h"
#include "cli/script.h"
#include "cli/shell.h"
#include "cli/terminal.h"
#include "exchange/notebook/notebook.h"
#include "lake/lake.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

constexpr auto kSqlExamples = R"(With neither TEXT nor a file, it reads standard input, or is a shell on a terminal.

Examples:
  mlv sql "SELECT count(*) FROM bronze.orders"
  mlv sql -f views.sql
  mlv sql --format csv "SELECT * FROM gold.sales" > sales.csv)";

bool RunSql(const SqlCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  if (!command.text && !command.file && !command.parquet_file && IsTerminal(stdin)) {
    RunShell(*lake, invocation.format);
    return true;
  }
  const std::string file = exchange::FindNotebookFile(command.file.value_or(""));
  const std::string script = ReadScript(command.file ? SqlCommand{.file = file} : command);
  const CancelOnInterrupt interruptible;
  const std::unique_ptr<Printer> printer = command.parquet_file
                                               ? MakeParquetPrinter(lake->database(), *command.parquet_file)
                                               : MakeQueryPrinter(invocation.format);
  if (exchange::IsNotebook(file, script)) {
    RunNotebook({.name = file.empty() || file == "-" ? "the input" : file,
                 .text = script,
                 .may_skip_code = command.may_skip_code},
                *lake, *printer);
  } else {
    statements::Session(*lake).Run(script, *printer, file);
  }
  return true;
}

}  // namespace

void AddSqlCommand(CommandList& commands) {
  auto [app, sql] = commands.Add("sql", "Run Spark SQL statements, stopping at the first error", kSqlExamples, RunSql);
  CLI::Option* text = AddText(app, "TEXT", sql.text, "Statements, separated by semicolons");
  AddText(app, "-f,--file", sql.file, "A script, or a Fabric notebook")->option_text("FILE")->excludes(text);
  AddText(app, "--parquet", sql.parquet_file, "Write the last result to a file, and print none")->option_text("FILE");
  app.add_flag("--skip-code", sql.may_skip_code, "Succeed even if a notebook's code is passed over");
}

}  // namespace mlv::cli
