// The command that shows the rows which a view's rules leave out.

#include <fmt/format.h>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "server/reject_queries.h"

namespace mlv::cli {
namespace {

constexpr auto kRejectsExamples = R"(In SQL, the same rows are SELECT * FROM rejected_rows(VIEW).

Examples:
  mlv rejects silver.orders
  mlv rejects silver.orders --rule has_customer --limit 10
  mlv rejects silver.orders --format csv > rejects.csv)";

struct RejectsCommand {
  std::string view;
  std::optional<std::string> rule;
  std::optional<int64_t> limit;
};

constexpr int64_t kRejectsInTable = 100;

std::string DescribeRejects(const RejectsCommand& command, const lake::ObjectName& view,
                            const server::RejectCounts& counts, std::optional<int64_t> limit) {
  const std::string by_rule = command.rule ? " by the rule " + Quote(*command.rule) : "";
  if (counts.total == 0) return fmt::format("no rows of {} are rejected{}", view.ToString(), by_rule);
  std::string text = fmt::format("{} of {} rejected{}", Counted(counts.total, "row"), view.ToString(), by_rule);
  if (counts.failed > 0) {
    text += fmt::format(", {} of them a sample from the last refresh, which failed", WithThousands(counts.failed));
  }
  if (limit && *limit < counts.total) text += fmt::format("; showing {} (--limit shows more)", WithThousands(*limit));
  return text;
}

bool ShowRejects(const RejectsCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  const lake::ObjectName view = lake->ParseName(command.view);
  const CancelOnInterrupt interruptible;
  const server::RejectQueries queries(*lake, view, command.rule);
  const server::RejectCounts counts = queries.Count();

  const bool is_table = invocation.format == Format::kTable;
  const std::optional<int64_t> limit = is_table ? command.limit.value_or(kRejectsInTable) : command.limit;
  if (counts.total > 0 || !is_table) queries.Show(counts, limit, *MakeQueryPrinter(invocation.format));
  if (is_table) ShowNote(DescribeRejects(command, view, counts, limit));
  return true;
}

}  // namespace

void AddRejectsCommand(CommandList& commands) {
  auto [app, rejects] =
      commands.Add("rejects", "Show the rows that a view's rules leave out, and why", kRejectsExamples, ShowRejects);
  app.add_option("VIEW", rejects.view, "Such as silver.orders")->required()->type_name("");
  AddText(app, "--rule", rejects.rule, "Only the rows that broke this rule")->option_text("NAME");
  app.add_option("--limit", rejects.limit, "How many rows; by default 100 in a table, and all as CSV or JSON")
      ->check(CheckCount)
      ->option_text("N");
}

}  // namespace mlv::cli
