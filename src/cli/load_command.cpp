// The command that loads files into a table.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "formats/progress.h"
#include "ingest/load.h"

namespace mlv::cli {
namespace {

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

constexpr int64_t kRedrawMillis = 100;
constexpr int64_t kBarColumns = 24;
constexpr size_t kProgressLineColumns = 42;

void DrawProgressLine(const std::string& text) {
  std::fputs(fmt::format("\r{:<{}}\r", text, kProgressLineColumns).c_str(), stderr);
}

/// A progress bar on standard error, which is erased at the end. It appears only on a terminal, and not for quick work.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar() {
    if (drawn_at_millis_ > 0) DrawProgressLine("");
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Returns the callback that draws the bar, which must not outlive it. It is empty unless standard error is a
  /// terminal.
  formats::ProgressCallback Callback() {
    if (!IsTerminal(stderr)) return {};
    return [this](const formats::Progress& progress) { Show(progress); };
  }

 private:
  void Show(const formats::Progress& progress) {
    // A stage that cannot measure its progress may not report again, so its name is drawn at once.
    const bool is_last_report = progress.total == 0 && progress.stage == formats::kWritingStage;
    const int64_t now = stopwatch_.ElapsedMillis();
    if (now < drawn_at_millis_ + kRedrawMillis && !is_last_report) return;
    drawn_at_millis_ = std::max<int64_t>(now, 1);
    if (progress.total == 0) {
      DrawProgressLine(fmt::format("{}...", progress.stage));
      return;
    }
    const int64_t percent = std::min<int64_t>(progress.done * 100 / progress.total, 100);
    const std::string filled(static_cast<size_t>(percent * kBarColumns / 100), '#');
    DrawProgressLine(fmt::format("{:<8} [{:<{}}] {:>3}%", progress.stage, filled, kBarColumns, percent));
  }

  Stopwatch stopwatch_;
  /// When the bar was last drawn, by `stopwatch_`, or 0 if it has not been.
  int64_t drawn_at_millis_ = 0;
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

bool LoadFiles(const LoadCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  const ingest::LoadResult result = LoadWithProgress(command, *lake);
  for (const std::string& note : result.notes) ShowWarning(Printable(note));
  if (invocation.format == Format::kTable) {
    if (result.sets_columns) ShowNote(Printable(ListColumns(result.schema)));
    WriteResults(fmt::format("loaded {} from {} into {}\n", Counted(result.rows, "row"),
                             Counted(result.files_read, "file"), result.table));
    return true;
  }
  PrintListing(invocation.format, "table STRING, files BIGINT, rows BIGINT, version BIGINT",
               {{Value(result.table), Value(result.files_read), Value(result.rows), Value(result.version)}});
  return true;
}

}  // namespace

void AddLoadCommand(CommandList& commands) {
  auto [app, load] =
      commands.Add("load", "Write CSV, JSON, Parquet or Excel files to a table", kLoadExamples, LoadFiles);
  app.add_option("PATH", load.request.paths, "Files, folders, or globs in quotes")->required()->type_name("");
  app.add_option("--into", load.request.table, "The table; its schema is created if needed")
      ->required()
      ->option_text("SCHEMA.TABLE");
  AddChoice(app, "--mode", load.request.mode, {"create", "append", "replace"}, "By default the table must be new");
  AddLoadOptions(app, load);
}

}  // namespace mlv::cli
