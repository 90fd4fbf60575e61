// The commands that show what a lake holds.

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "refresh/explain.h"
#include "refresh/listing.h"

namespace mlv::cli {
namespace {

constexpr auto kExplainExamples = R"(Examples:
  mlv explain gold.sales
  mlv explain gold.sales --incremental --sql)";

constexpr auto kListExamples = R"(Examples:
  mlv ls
  mlv ls --lake s3://sales/lake --format json)";

struct ExplainCommand {
  std::string view;
  refresh::Mode mode = refresh::Mode::kAutomatic;
  bool with_sql = false;
};

void PrintSources(const std::vector<source::Change>& sources) {
  std::vector<Row> rows;
  rows.reserve(sources.size());
  for (const source::Change& source : sources) {
    rows.push_back({Value(source.name.ToString()), NumberOrNull(source.recorded_version),
                    NumberOrNull(source.current_version), Value(source.description)});
  }
  PrintListing(Format::kTable, "source STRING, recorded_version BIGINT, current_version BIGINT, change STRING", rows);
}

void PrintExplanation(const refresh::Explanation& explanation) {
  const refresh::Decision& decision = explanation.decision;
  WriteResults(fmt::format("{}: {}\nreason: {}\n", explanation.view.ToString(),
                           Styled(lake::PolicyName(decision.policy()), Style::kBold, stdout), decision.Describe()));
  if (!explanation.stale_upstream.empty()) {
    WriteResults(fmt::format("stale upstream: {}\n", JoinNames(explanation.stale_upstream)));
  }
  if (const write::FileLayout& layout = explanation.layout; layout.kind == lake::Layout::kDirectLake) {
    WriteResults(fmt::format("layout: {}, {}\n", lake::LayoutName(layout.kind),
                             layout.order.empty() ? "not sorted" : "sorted by " + Printable(QuoteAll(layout.order))));
  }
  if (!explanation.sources.empty()) {
    WriteResults("\n");
    PrintSources(explanation.sources);
  }
  if (!explanation.indexes.empty()) WriteResults("\n");
  for (const auto& [table, index] : explanation.indexes) {
    WriteResults(fmt::format("index on {} ({}): {}, {:.1f} MB\n", table.ToString(), QuoteIfNeeded(index.key),
                             Counted(index.files, "file"), static_cast<double>(index.bytes) / 1e6));
  }
  if (!explanation.sql.empty()) WriteResults(fmt::format("\n{}\n", explanation.sql));
}

bool ExplainView(const ExplainCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  const refresh::Explanation explanation =
      refresh::Explain(*lake, lake->ParseName(command.view), command.mode, command.with_sql);
  if (invocation.format == Format::kJson) {
    WriteResults(Dump(refresh::ExplanationJson(explanation)) + '\n');
  } else if (invocation.format == Format::kCsv) {
    PrintListing(
        invocation.format, "view STRING, policy STRING, reason STRING",
        {{Value(explanation.view.ToString()), Value(std::string(lake::PolicyName(explanation.decision.policy()))),
          Value(explanation.decision.Describe())}});
  } else {
    PrintExplanation(explanation);
  }
  return true;
}

bool ListLake(const NoOptions& /*options*/, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  std::vector<Row> rows;
  for (const refresh::ObjectSummary& object : refresh::ListObjects(*lake)) {
    const auto stored = [&](std::optional<int64_t> number) {
      return object.kind == lake::ObjectKind::kPlainView ? Value() : NumberOrNull(number);
    };
    rows.push_back({Value(object.name.ToString()), Value(object.kind_name),
                    object.freshness ? Value(FreshnessName(*object.freshness)) : Value(), stored(object.rows),
                    stored(object.files), stored(object.bytes), stored(object.version),
                    object.modified_micros == 0 ? Value() : WholeSeconds(object.modified_micros),
                    TextOrNull(object.reason)});
  }
  PrintListing(invocation.format,
               "name STRING, kind STRING, state STRING, rows BIGINT, files BIGINT, bytes BIGINT, version BIGINT, "
               "modified_utc TIMESTAMP, reason STRING",
               rows);
  return true;
}

}  // namespace

void AddExplainCommand(CommandList& commands) {
  auto [app, explain] =
      commands.Add("explain", "Say what a refresh of a view would do now, and why", kExplainExamples, ExplainView);
  app.add_option("VIEW", explain.view, "Such as gold.sales")->required()->type_name("");
  app.add_flag("--sql", explain.with_sql, "Also print the engine's SQL for the refresh");
  AddMode(app, explain.mode);
}

void AddListCommand(CommandList& commands) {
  commands.Add("ls", "List the tables and views, with their size and freshness", kListExamples, ListLake);
}

}  // namespace mlv::cli
