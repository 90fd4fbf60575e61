#include "lineage/diagram.h"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <string_view>

#include "base/text.h"

namespace mlv::lineage {
namespace {

bool IsWordByte(char byte) { return !IsAscii({&byte, 1}) || std::isalnum(static_cast<unsigned char>(byte)) != 0; }

bool IsControlByte(char byte) { return std::iscntrl(static_cast<unsigned char>(byte)) != 0; }

/// Mermaid reads HTML and Markdown even between quotes. Inside a word, `_`, `.` and `-` mean nothing to either.
std::string MermaidLabel(std::string_view name) {
  const std::string text = ToValidUtf8(name);
  std::string label;
  for (size_t index = 0; index < text.size(); ++index) {
    const char byte = IsControlByte(text[index]) ? ' ' : text[index];
    const bool is_inside = index > 0 && IsWordByte(text[index - 1]) && IsWordByte(text[index + 1]);
    const std::string_view harmless = is_inside ? " ,/_.-" : " ,/";
    const bool stays = IsWordByte(byte) || harmless.find(byte) != std::string_view::npos;
    label += stays ? std::string(1, byte) : fmt::format("#{};", static_cast<int>(byte));
  }
  return '"' + label + '"';
}

/// Graphviz interprets backslash escapes and HTML entities between quotes.
std::string DotLabel(std::string_view name) {
  std::string label;
  for (const char byte : ToValidUtf8(name)) {
    if (byte == '"' || byte == '\\') label += '\\';
    label += IsControlByte(byte) ? ' ' : byte;
    if (byte == '&') label += "amp;";
  }
  return '"' + label + '"';
}

bool OpensBox(const Diagram& diagram, size_t node) {
  return !diagram.nodes[node].box.empty() && (node == 0 || diagram.nodes[node - 1].box != diagram.nodes[node].box);
}

bool ClosesBox(const Diagram& diagram, size_t node) {
  const std::string& box = diagram.nodes[node].box;
  return !box.empty() && (node + 1 == diagram.nodes.size() || diagram.nodes[node + 1].box != box);
}

}  // namespace

Diagram DiagramOfTables(const lake::Graph& graph, const std::vector<lake::ObjectName>& names,
                        const lake::ObjectName* centre) {
  Diagram diagram;
  std::map<lake::ObjectName, size_t> positions;
  for (const lake::ObjectName& name : names) {
    positions[name] = diagram.nodes.size();
    diagram.nodes.push_back({.label = name.ToString(), .stands_out = centre != nullptr && name == *centre});
  }
  for (const lake::ObjectName& name : names) {
    for (const lake::ObjectName& source : graph.Get(name).sources) {
      if (positions.contains(source)) diagram.edges.push_back({positions.at(source), positions.at(name)});
    }
  }
  return diagram;
}

Diagram DiagramOfColumns(const ColumnGraph& graph) {
  Diagram diagram;
  std::map<ColumnName, size_t> positions;
  for (const ColumnNode& node : graph.nodes) {
    positions[node.name] = diagram.nodes.size();
    diagram.nodes.push_back({.label = node.name.column.value_or("all rows"),
                             .box = node.name.table.ToString(),
                             .stands_out = node.relation == Relation::kSelf});
  }
  for (const ColumnEdge& edge : graph.edges) {
    diagram.edges.push_back({.source = positions.at(edge.link.source),
                             .target = positions.at(edge.link.target),
                             .label = edge.link.Describe(),
                             .is_dashed = !edge.is_direct});
  }
  return diagram;
}

std::string ToMermaid(const Diagram& diagram) {
  std::string text = "flowchart LR\n";
  std::string styles;
  for (size_t index = 0; index < diagram.nodes.size(); ++index) {
    const Diagram::Node& node = diagram.nodes[index];
    if (OpensBox(diagram, index)) text += fmt::format("  subgraph t{}[{}]\n", index, MermaidLabel(node.box));
    text += fmt::format("{}n{}[{}]\n", node.box.empty() ? "  " : "    ", index, MermaidLabel(node.label));
    if (ClosesBox(diagram, index)) text += "  end\n";
    if (node.stands_out) styles += fmt::format("  style n{} stroke-width:3px\n", index);
  }
  for (const Diagram::Edge& edge : diagram.edges) {
    text += fmt::format("  n{} {}{} n{}\n", edge.source, edge.is_dashed ? "-.->" : "-->",
                        edge.label.empty() ? "" : "|" + MermaidLabel(edge.label) + "|", edge.target);
  }
  return text + styles;
}

std::string ToDot(const Diagram& diagram) {
  std::string text = "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n";
  for (size_t index = 0; index < diagram.nodes.size(); ++index) {
    const Diagram::Node& node = diagram.nodes[index];
    if (OpensBox(diagram, index))
      text += fmt::format("  subgraph cluster_{} {{\n    label={};\n", index, DotLabel(node.box));
    text += fmt::format("{}n{} [label={}{}];\n", node.box.empty() ? "  " : "    ", index, DotLabel(node.label),
                        node.stands_out ? ", penwidth=3" : "");
    if (ClosesBox(diagram, index)) text += "  }\n";
  }
  for (const Diagram::Edge& edge : diagram.edges) {
    const std::string looks =
        fmt::format(" [label={}{}]", DotLabel(edge.label), edge.is_dashed ? ", style=dashed" : "");
    text += fmt::format("  n{} -> n{}{};\n", edge.source, edge.target, edge.label.empty() ? "" : looks);
  }
  return text + "}\n";
}

}  // namespace mlv::lineage
