// The command that shows what reads what, for tables and for columns.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <span>

#include "base/error_code.h"
#include "cli/command_list.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lineage/column_graph.h"
#include "lineage/diagram.h"

namespace mlv::cli {
namespace {

constexpr auto kLineageExamples = R"(Examples:
  mlv lineage --mermaid
  mlv lineage silver.orders --downstream
  mlv lineage gold.sales.revenue --upstream --direct
  mlv lineage bronze.orders.total --dot | dot -Tsvg > total.svg)";

struct LineageOptions {
  std::optional<std::string> name;
  std::optional<std::string> column;
  lineage::Reach reach;
  /// Renders a diagram. Null if the output is in one of the usual formats.
  std::string (*draw)(const lineage::Diagram&) = nullptr;
};

struct LineageSubject {
  lake::ObjectName table;
  std::optional<std::string> column;
};

std::string SpellName(std::span<const std::string> parts) { return fmt::format("`{}`", fmt::join(parts, "`.`")); }

std::optional<lake::ObjectName> TryParseTable(const lake::Lake& lake, std::span<const std::string> parts) {
  try {
    return lake.ParseName(SpellName(parts));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kLakeNotFound && error.code() != ErrorCode::kInvalidName) throw;
    return std::nullopt;
  }
}

/// Splits a name into a table and maybe a column. If `a.b` could be both, it is the table b, and not a column of a.
LineageSubject ParseLineageSubject(const lake::Lake& lake, const lake::Graph& graph, const std::string& text) {
  const std::vector<std::string> parts = lake::SplitName(text);
  const bool is_folder = text.find('/') < text.find('`');
  if (is_folder || parts.size() == 1) return {.table = graph.ParseName(lake, text)};
  const std::optional<lake::ObjectName> whole = TryParseTable(lake, parts);
  if (whole && graph.nodes().contains(*whole)) return {.table = *whole};
  const auto front = std::span(parts).first(parts.size() - 1);
  const std::optional<lake::ObjectName> table = TryParseTable(lake, front);
  if (whole && !(table && graph.nodes().contains(*table))) return {.table = *whole};
  return {.table = lake.ParseName(SpellName(front)), .column = parts.back()};
}

std::vector<lake::ObjectName> TablesInLineage(const lake::Graph& graph, const lake::ObjectName* centre,
                                              lineage::Reach reach) {
  std::set<lake::ObjectName> names;
  if (centre == nullptr) {
    for (const auto& [name, node] : graph.nodes()) {
      if (node.kind != lake::ObjectKind::kTable || !node.dependants.empty()) names.insert(name);
    }
    return graph.InDependencyOrder(names);
  }
  names.insert(graph.Get(*centre).name);
  if (reach.upstream) names.merge(graph.Upstream(*centre));
  if (reach.downstream) names.merge(graph.Downstream(*centre));
  return graph.InDependencyOrder(names);
}

void ShowTableLineage(const LineageOptions& options, const lake::Graph& graph, const lake::ObjectName* centre,
                      Format format) {
  const std::vector<lake::ObjectName> names = TablesInLineage(graph, centre, options.reach);
  if (options.draw != nullptr) {
    WriteResults(options.draw(lineage::DiagramOfTables(graph, names, centre)));
    return;
  }
  std::vector<Row> rows;
  auto relation = lineage::Relation::kUpstream;
  for (const lake::ObjectName& name : names) {
    const lake::GraphNode& node = graph.nodes().at(name);
    Row& row = rows.emplace_back(Row{Value(name.ToString()), Value(KindName(node.kind))});
    if (centre != nullptr) {
      row.emplace_back(std::string(RelationName(name == *centre ? lineage::Relation::kSelf : relation)));
      if (name == *centre) relation = lineage::Relation::kDownstream;
    }
    row.emplace_back(JoinNames(node.sources));
  }
  PrintListing(format,
               fmt::format("name STRING, kind STRING, {}reads STRING", centre != nullptr ? "relation STRING, " : ""),
               rows);
}

void PrintColumnEdges(const lineage::ColumnGraph& graph, Format format) {
  std::vector<Row> rows;
  rows.reserve(graph.edges.size());
  for (const lineage::ColumnEdge& edge : graph.edges) {
    rows.push_back({Value(RelationName(edge.relation)), Value(edge.link.source.ToString()),
                    Value(edge.link.target.ToString()), Value(edge.link.Describe()),
                    Value(edge.is_direct ? "direct" : "indirect")});
  }
  PrintListing(format, "relation STRING, source STRING, target STRING, how STRING, effect STRING", rows);
}

void ShowColumnLineage(const LineageOptions& options, const lineage::ColumnGraph& graph, Format format) {
  if (options.draw != nullptr) {
    WriteResults(options.draw(lineage::DiagramOfColumns(graph)));
  } else if (format == Format::kJson) {
    WriteResults(Dump(lineage::ColumnGraphJson(graph)) + '\n');
  } else {
    PrintColumnEdges(graph, format);
  }
  for (const auto& [view, reason] : graph.gaps)
    ShowWarning(fmt::format("the lineage stops at {}: {}", view.ToString(), reason));
}

bool ShowLineage(const LineageOptions& options, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  lake::Catalog catalog(*lake);
  const lake::Graph graph(catalog);
  if (!options.name) {
    ShowTableLineage(options, graph, nullptr, invocation.format);
    return true;
  }
  const auto [table, column] = options.column ? LineageSubject{graph.ParseName(*lake, *options.name), options.column}
                                              : ParseLineageSubject(*lake, graph, *options.name);
  if (column) {
    ShowColumnLineage(options, lineage::TraceColumn(catalog, graph, table, *column, options.reach), invocation.format);
    return true;
  }
  if (!options.reach.indirect) throw Error(ErrorCode::kUsage, "--direct needs a column, as in schema.view.column");
  ShowTableLineage(options, graph, &table, invocation.format);
  return true;
}

}  // namespace

void AddLineageCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("lineage", "Show what reads what, for tables or for one column", kLineageExamples, ShowLineage);
  CLI::Option* name = AddText(app, "NAME", options.name, "A table, a view or a folder, or schema.view.column");
  AddText(app, "--column", options.column, "A column of NAME, spelled as it is")->needs(name)->option_text("COLUMN");
  const auto add_limit = [&app, name](const char* flag, bool& left_out, const char* help) {
    return app.add_flag_callback(flag, [&left_out] { left_out = false; }, help)->needs(name);
  };
  CLI::Option* upstream = add_limit("--upstream", options.reach.downstream, "Only what it comes from");
  add_limit("--downstream", options.reach.upstream, "Only what comes from it")->excludes(upstream);
  add_limit("--direct", options.reach.indirect, "Only the columns whose values flow; no filters, joins or groups");
  CLI::Option* mermaid = app.add_flag_callback(
      "--mermaid", [&draw = options.draw] { draw = lineage::ToMermaid; }, "Print a Mermaid flowchart");
  app.add_flag_callback(
         "--dot", [&draw = options.draw] { draw = lineage::ToDot; }, "Print a graph for Graphviz")
      ->excludes(mermaid);
}

}  // namespace mlv::cli
