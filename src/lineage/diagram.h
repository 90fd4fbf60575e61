#pragma once

#include <string>
#include <vector>

#include "lake/graph.h"
#include "lineage/column_graph.h"

// Lineage as a diagram, in the languages of Mermaid and Graphviz.
namespace mlv::lineage {

struct Diagram {
  struct Node {
    std::string label;
    /// The title of the box around the node, or "" for none. The nodes of one box must be adjacent in `nodes`.
    std::string box;
    bool stands_out = false;
  };
  struct Edge {
    /// The indexes of the edge's ends in `nodes`.
    size_t source = 0;
    size_t target = 0;
    std::string label;
    bool is_dashed = false;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// Draws the objects in `names`, and highlights `centre` unless it is null.
Diagram DiagramOfTables(const lake::Graph& graph, const std::vector<lake::ObjectName>& names,
                        const lake::ObjectName* centre);
Diagram DiagramOfColumns(const ColumnGraph& graph);

/// Both functions use names only as escaped labels, so that no name can change the diagram's syntax.
std::string ToMermaid(const Diagram& diagram);
std::string ToDot(const Diagram& diagram);

}  // namespace mlv::lineage
