#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/value_text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/engines.h"
#include "refresh/verify.h"
#include "runs/result_json.h"

namespace mlv::cli {
namespace {

constexpr auto kVerifyExamples = R"(Examples:
  mlv verify
  mlv verify +gold.sales
  mlv verify --engine spark gold.sales)";

struct VerifyCommand {
  std::vector<std::string> selectors;
};

/// Returns the example rows as objects, in which each cell is a string or null.
Json ExamplesJson(const refresh::UnmatchedRows& rows, const Schema& columns) {
  Json examples = Json::array();
  for (const Row& row : rows.examples) {
    Json& cells = examples.emplace_back();
    for (size_t index = 0; index < row.size(); ++index) {
      cells[columns[index].name] = row[index].is_null() ? Json() : Json(FormatValue(row[index], columns[index].type));
    }
  }
  return examples;
}

/// Scripts depend on this shape: add keys, and never change one.
std::string VerificationJson(const std::vector<refresh::Verification>& views) {
  Json json;
  json["views"] = Json::array();
  for (const refresh::Verification& view : views) {
    Json& item = json["views"].emplace_back();
    item["name"] = view.view.ToString();
    item["result"] = refresh::VerdictName(view.verdict);
    item["rows_missing"] = view.missing.count;
    item["rows_extra"] = view.extra.count;
    item["missing"] = ExamplesJson(view.missing, view.columns);
    item["extra"] = ExamplesJson(view.extra, view.columns);
    item["error"] = view.error ? runs::ErrorJson(*view.error) : Json();
  }
  return Dump(json);
}

void PrintDifferences(const refresh::Verification& view) {
  std::vector<Row> rows;
  rows.reserve(view.missing.examples.size() + view.extra.examples.size());
  for (const Row& row : view.missing.examples) rows.push_back(Concatenate({Value("missing")}, row));
  for (const Row& row : view.extra.examples) rows.push_back(Concatenate({Value("extra")}, row));
  WriteResults(fmt::format("\nsome of the rows that differ in {}:\n", view.view.ToString()));
  MakePrinter(Format::kTable)->Print(Concatenate({{"row", TypeId::kString}}, view.columns), rows);
}

void PrintVerdicts(const std::vector<refresh::Verification>& views, Format format) {
  std::vector<Row> rows;
  rows.reserve(views.size());
  for (const refresh::Verification& view : views) {
    rows.push_back({Value(view.view.ToString()), Value(refresh::VerdictName(view.verdict)), Value(view.missing.count),
                    Value(view.extra.count)});
  }
  PrintListing(format, "view STRING, result STRING, missing BIGINT, extra BIGINT", rows);
  for (const refresh::Verification& view : views) {
    if (format == Format::kTable && view.verdict == refresh::Verdict::kDifferent) PrintDifferences(view);
  }
}

bool VerifyViews(const VerifyCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  const CancelOnInterrupt interruptible;
  const std::vector<refresh::Verification> views = refresh::Verify(*lake, command.selectors);
  if (invocation.format == Format::kJson) {
    WriteResults(VerificationJson(views) + '\n');
  } else {
    PrintVerdicts(views, invocation.format);
  }
  FlushResults();
  for (const refresh::Verification& view : views) {
    if (view.error) ShowError(*view.error, view.view.ToString());
    if (view.verdict == refresh::Verdict::kSkipped)
      ShowNote(view.view.ToString() + " uses random values, so it cannot be compared");
    const bool was_compared = view.verdict == refresh::Verdict::kEqual || view.verdict == refresh::Verdict::kDifferent;
    if (was_compared && !view.is_second_opinion && lake::DefaultEngine() == lake::EngineKind::kSpark)
      ShowNote(view.view.ToString() +
               " needs the clock, files, streams or the lake's functions, so Spark was not given its text");
    if (view.verdict == refresh::Verdict::kDifferent && view.is_second_opinion)
      ShowNote("Spark may settle ties in " + view.view.ToString() +
               " in another way; if its query leaves none open, this is a fault");
    if (view.verdict == refresh::Verdict::kDifferent && !view.is_second_opinion)
      ShowNote("to repair it: mlv refresh --full " + view.view.ToString());
  }
  return std::ranges::all_of(views, [](const refresh::Verification& view) {
    return view.verdict == refresh::Verdict::kEqual || view.verdict == refresh::Verdict::kSkipped;
  });
}

}  // namespace

void AddVerifyCommand(CommandList& commands) {
  auto [app, verify] = commands.Add("verify", "Compute views again at the source versions they last read, and compare",
                                    kVerifyExamples, VerifyViews);
  app.add_option("SELECTOR", verify.selectors, "By default every view")->type_name("");
}

}  // namespace mlv::cli
