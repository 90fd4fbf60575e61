// The command that compares a view between two lakes or two versions.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/program.h"
#include "cli/terminal.h"
#include "diff/diff.h"
#include "diff/diff_json.h"
#include "lake/lake.h"
#include "sql/parser.h"

namespace mlv::cli {
namespace {

constexpr auto kDiffExamples = R"(A development target is compared with the lake that it reads from, and any other
with the view's previous version. Without VIEW, it sums up the views of two lakes.

Examples:
  mlv diff --target dev
  mlv diff --target dev silver.orders --key order_id
  mlv diff --from prod --target test --exit-code
  mlv diff trial.orders --from-view silver.orders
  mlv diff silver.orders --from-version 3 --to-version 7)";

struct DiffOptions {
  std::optional<std::string> view;
  std::optional<std::string> from_target;
  std::optional<std::string> from_lake;
  std::optional<std::string> from_view;
  diff::DiffRequest request;
  bool sets_exit_code = false;
};

/// Opens the lake to compare with. Returns null if two versions or two views in one lake are compared.
std::unique_ptr<lake::Lake> OpenOtherLake(const DiffOptions& options, const Invocation& invocation,
                                          const lake::Lake& lake) {
  project::Target target;
  if (options.from_target) {
    target = project::ChooseTarget(project::RequireConfig(),
                                   {.target = options.from_target, .variables = invocation.place.variables});
  } else if (options.from_lake) {
    target.lake = *options.from_lake;
  } else if (lake.base() && !options.request.from.version && !options.from_view) {
    target.lake = lake.base()->path();
  } else {
    return nullptr;
  }
  std::unique_ptr<lake::Lake> other = project::OpenLake(target, invocation.database);
  other->RequireExists();
  if (other->location() != lake.location()) return other;
  throw Error({.code = ErrorCode::kUsage,
               .message = "both sides are the lake at " + lake.location(),
               .hint = "--target or --lake names the other side. For two versions, give only --from-version."});
}

void PrintDiffSummary(const std::vector<diff::TableDiff>& diffs, Format format) {
  const auto count = [](const std::optional<diff::TableState>& state) { return state ? Value(state->rows) : Value(); };
  const Schema columns = sql::ParseSchema(
      "view STRING, result STRING, rows_from BIGINT, rows_to BIGINT, added BIGINT, removed BIGINT, changed BIGINT, "
      "column_changes BIGINT, key STRING");
  std::vector<Row> rows;
  for (const diff::TableDiff& diff : diffs) {
    Row& row = rows.emplace_back(Row{Value(diff.name.ToString()), Value(diff.Verdict())});
    if (!diff.error) {
      Append(row, {count(diff.before), count(diff.after), Value(diff.rows.added), Value(diff.rows.removed),
                   Value(diff.rows.changed), Value(int64_t{std::ssize(diff.columns)}),
                   TextOrNull(fmt::format("{}", fmt::join(diff::KeyNames(diff.rows), ", ")))});
    }
    row.resize(columns.size());
  }
  MakePrinter(format)->Print(columns, rows);
}

void PrintDiffSection(const std::string& title, const Schema& columns, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  WriteResults(fmt::format("\n{}:\n", title));
  MakeQueryPrinter(Format::kTable)->Print(columns, rows);
}

std::string TitleOfExamples(std::string_view kind, size_t shown, int64_t total) {
  return std::cmp_less(shown, total) ? fmt::format("{} rows, the first {} of {}", kind, shown, WithThousands(total))
                                     : fmt::format("{} rows", kind);
}

void PrintColumnDiffs(const diff::TableDiff& diff) {
  const auto type = [](const std::optional<Field>& field) { return Value(field ? field->type.ToString() : ""); };
  std::vector<Row> rows;
  rows.reserve(diff.columns.size());
  for (const diff::ColumnChange& change : diff.columns)
    rows.push_back({Value(change.name()), Value(change.kind), type(change.before), type(change.after)});
  PrintDiffSection("columns", sql::ParseSchema("column STRING, change STRING, from STRING, to STRING"), rows);
  rows.clear();
  for (size_t index = 0; index < diff.rows.changed_by_column.size(); ++index) {
    if (const int64_t count = diff.rows.changed_by_column[index]; count > 0)
      rows.push_back({Value(diff.rows.columns[index].name), Value(count)});
  }
  PrintDiffSection("changed values", sql::ParseSchema("column STRING, rows BIGINT"), rows);
}

/// Prints a line for each cell that differs.
void PrintChangedCells(const diff::RowChanges& changes) {
  const auto text = [&](const Row& row, size_t column) {
    return row[column].is_null() ? Value() : Value(FormatValue(row[column], changes.columns[column].type));
  };
  Schema columns;
  for (const size_t part : changes.key) columns.push_back(changes.columns[part]);
  Append(columns, {{"column", TypeId::kString}, {"from", TypeId::kString}, {"to", TypeId::kString}});
  std::vector<Row> rows;
  for (const diff::ChangedRow& row : changes.changed_rows) {
    Row key;
    for (const size_t part : changes.key) key.push_back(row.after[part]);
    for (const size_t cell : row.columns)
      rows.push_back(
          Concatenate(key, {Value(changes.columns[cell].name), text(row.before, cell), text(row.after, cell)}));
  }
  PrintDiffSection(TitleOfExamples("changed", changes.changed_rows.size(), changes.changed), columns, rows);
}

void PrintDiffDetails(const diff::TableDiff& diff) {
  const diff::RowChanges& rows = diff.rows;
  PrintColumnDiffs(diff);
  PrintChangedCells(rows);
  PrintDiffSection(TitleOfExamples("added", rows.added_rows.size(), rows.added), rows.columns, rows.added_rows);
  PrintDiffSection(TitleOfExamples("removed", rows.removed_rows.size(), rows.removed), rows.columns, rows.removed_rows);
  if (diff.is_sensitive) ShowNote(diff.name.ToString() + " is sensitive, so its rows are not shown");
  if (rows.key.empty() && rows.added > 0 && rows.removed > 0)
    ShowNote("without a key, a changed row counts as removed and added; --key names one");
}

std::string DescribeDiffSide(const diff::DiffSide& side, const std::optional<diff::TableState>& state) {
  const std::string name = side.name ? side.name->ToString() + " in " : "";
  return Printable(name + side.lake->location()) + (state ? fmt::format(" at version {}", state->version) : "");
}

void ReportDiffs(const DiffOptions& options, const diff::DiffRequest& request,
                 const std::vector<diff::TableDiff>& diffs, Format format) {
  if (format == Format::kJson) {
    WriteResults(diff::DiffJson(request, diffs) + '\n');
  } else {
    ShowNote(fmt::format("from {} to {}", DescribeDiffSide(request.from, options.view ? diffs[0].before : std::nullopt),
                         DescribeDiffSide(request.to, options.view ? diffs[0].after : std::nullopt)));
    PrintDiffSummary(diffs, format);
    if (options.view && format == Format::kTable) PrintDiffDetails(diffs[0]);
  }
  for (const diff::TableDiff& diff : diffs) {
    for (const std::string& note : diff.notes) ShowNote(note);
    if (diff.error) ShowError(*diff.error, diff.name.ToString());
  }
}

bool ShowDiff(const DiffOptions& options, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  // A development target has no folder until it builds something.
  if (!lake->base()) lake->RequireExists();
  const std::unique_ptr<lake::Lake> other = OpenOtherLake(options, invocation, *lake);
  if (!other && !options.view) {
    throw Error(
        {.code = ErrorCode::kUsage,
         .message = "there is no other lake to compare with",
         .hint = "Give --from or --from-lake, choose a development target, or name a view to compare versions."});
  }
  diff::DiffRequest request = options.request;
  request.from.lake = other ? other.get() : lake.get();
  request.to.lake = lake.get();
  if (options.from_view) request.from.name = request.from.lake->ParseName(*options.from_view);
  if (invocation.format != Format::kJson && (!options.view || invocation.format == Format::kCsv)) request.most_rows = 0;

  const CancelOnInterrupt interruptible;
  const std::vector<diff::TableDiff> diffs =
      options.view ? std::vector{diff::DiffTable(request, lake->ParseName(*options.view))} : diff::DiffViews(request);
  ReportDiffs(options, request, diffs, invocation.format);
  if (std::ranges::any_of(diffs, [](const diff::TableDiff& diff) { return diff.error.has_value(); })) return false;
  if (options.sets_exit_code && std::ranges::any_of(diffs, &diff::TableDiff::Differs)) throw HasChanges();
  return true;
}

std::string CheckWholeNumber(const std::string& text) {
  return ParseInteger(text).value_or(-1) >= 0 ? "" : fmt::format("{} is not a whole number from 0", text);
}

}  // namespace

void AddDiffCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("diff", "Compare a view between two targets, lakes or versions", kDiffExamples, ShowDiff);
  diff::DiffRequest& request = options.request;
  CLI::Option* view = AddText(app, "VIEW", options.view, "A materialized view or a table");
  CLI::Option* target = AddText(app, "--from", options.from_target, "The target to compare with");
  target->check(CheckNotEmpty)->option_text("TARGET");
  CLI::Option* path = AddText(app, "--from-lake", options.from_lake, "The lake to compare with");
  path->check(CheckNotEmpty)->excludes(target)->option_text("PATH");
  CLI::Option* name = AddText(app, "--from-view", options.from_view, "The view or table to compare with");
  name->check(CheckNotEmpty)->needs(view)->option_text("NAME");
  const auto add_number = [&](const char* name, auto& number, const char* help) {
    const auto set = [&number](const std::string& text) { number = ParseInteger(text).value_or(0); };
    return app.add_option_function<std::string>(name, set, help)->check(CheckWholeNumber)->option_text("N");
  };
  add_number("--from-version", request.from.version, "Its version on that side")->needs(view);
  add_number("--to-version", request.to.version, "Its version in this lake; by default the latest")->needs(view);
  app.add_option("--key", request.key, "The columns that tell rows apart; by default a UNIQUE rule's, or the query's")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(view)
      ->option_text("A,B");
  add_number("--limit", request.most_rows, "How many rows of each kind to show; by default 10");
  app.add_flag("--exit-code", options.sets_exit_code, "Exit with 3 if anything differs");
}

}  // namespace mlv::cli
