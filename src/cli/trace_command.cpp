// The command that accounts for rows.
#include <fmt/format.h>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "trace/condition.h"
#include "trace/trace.h"

namespace mlv::cli {
namespace {

constexpr auto kTraceExamples = R"(Examples:
  mlv trace gold.revenue --where "country = 'France'"
  mlv trace gold.revenue --where "country = 'France'" --rows-of bronze.orders --format csv
  mlv trace gold.revenue --where "country = 'France'" --history
  mlv trace bronze.orders --where "id = 7" --forward)";

struct TraceCommand {
  std::string name;
  std::string condition;
  ast::TraceKind kind = ast::TraceKind::kSources;
  std::optional<std::string> rows_of;
  int64_t limit = trace::Request().sample_rows;
};

std::string HeadingOf(const trace::Finding& finding) {
  using enum trace::FindingKind;
  std::string text = finding.object;
  if (finding.version) text += fmt::format(", version {}", *finding.version);
  if (!finding.count) return text + ": " + finding.note;
  text += ": " + Counted(*finding.count, finding.kind == kNoMatch ? "key" : "row");
  if (finding.kind == kAdded || finding.kind == kRemoved)
    text += fmt::format(" {} by ", trace::KindName(finding.kind));
  else if (finding.kind == kOrigin)
    text += " came with ";
  else if (!finding.note.empty())
    text += "; ";
  return text + finding.note;
}

void ShowFindings(const std::vector<trace::Finding>& findings) {
  for (const trace::Finding& finding : findings) {
    const bool is_partial = !finding.sample.empty() && std::ssize(finding.sample) < finding.count;
    WriteResults(fmt::format("[{}] {}{}\n", finding.level, Printable(HeadingOf(finding)),
                             is_partial ? fmt::format(" (the first {})", finding.sample.size()) : ""));
    if (!finding.sample.empty()) MakeQueryPrinter(Format::kTable)->Print(plan::SchemaOf(*finding.rows), finding.sample);
    WriteResults("\n");
  }
}

bool ShowTrace(const TraceCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  const CancelOnInterrupt interruptible;
  lake::Catalog catalog(*lake);
  const trace::Condition condition(command.condition);
  const lake::ObjectName name = lake->ParseName(command.name);
  const std::vector<trace::Finding> findings =
      trace::Trace(catalog, {.kind = command.kind,
                             .object = catalog.GetReadable(name),
                             .choose = [&](const plan::PlanPtr& rows) { return condition.Filter(name, rows, catalog); },
                             .sample_rows = command.limit});
  const std::unique_ptr<Printer> printer = MakeQueryPrinter(invocation.format);
  if (command.rows_of) {
    const plan::PlanPtr rows = trace::RowsOfObject(findings, lake->ParseName(*command.rows_of));
    printer->BeginResult(plan::SchemaOf(*rows), {});
    lake->engine().Stream({.plan = rows}, [&](const Row& row) { printer->AddRow(row); });
    printer->EndResult();
  } else if (invocation.format == Format::kTable) {
    ShowFindings(findings);
  } else {
    std::vector<Row> rows(findings.size());
    std::ranges::transform(findings, rows.begin(),
                           [](const auto& finding) { return trace::RowOfFinding(finding, {}); });
    printer->Print(trace::ColumnsOfFindings(), rows);
  }
  return true;
}

}  // namespace

void AddTraceCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("trace", "Show where rows came from, or where they went", kTraceExamples, ShowTrace);
  app.add_option("NAME", options.name, "A view or table, such as gold.revenue")->required()->type_name("");
  app.add_option("--where", options.condition, "Chooses the rows")->required()->option_text("CONDITION");
  const auto add_kind = [&app, chosen = &options.kind](const char* flag, ast::TraceKind kind, const char* help) {
    return app.add_flag_callback(flag, [chosen, kind] { *chosen = kind; }, help);
  };
  CLI::Option* forward = add_kind("--forward", ast::TraceKind::kForward, "Where they went, and what stopped them");
  CLI::Option* history = add_kind("--history", ast::TraceKind::kHistory, "Which runs changed them, and why");
  add_kind("--rejected", ast::TraceKind::kRejected, "Choose among the view's rejected rows")
      ->excludes(forward, history);
  history->excludes(forward);
  AddText(app, "--rows-of", options.rows_of, "Only give all the traced rows of this table or view")
      ->option_text("NAME");
  app.add_option("--limit", options.limit, "How many rows to show at each step; by default 10")
      ->check(CheckCount)
      ->option_text("N");
}

}  // namespace mlv::cli
