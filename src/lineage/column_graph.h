#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "lake/graph.h"
#include "lineage/links.h"

// The lineage of one column, through every view of a lake.
namespace mlv::lineage {

enum class Relation : uint8_t { kUpstream, kSelf, kDownstream };

/// Returns "upstream", "self" or "downstream".
std::string_view RelationName(Relation relation);

struct ColumnNode {
  ColumnName name;
  lake::ObjectKind kind = lake::ObjectKind::kTable;
  Relation relation = Relation::kSelf;
  /// Whether values flow between this column and the chosen one, along a path of direct links.
  bool is_direct = false;
  /// The type and the description are empty if the node stands for a table's rows.
  std::string type;
  std::string description;
};

struct ColumnEdge {
  Link link;
  Relation relation = Relation::kUpstream;
  /// Whether the edge lies on a path of direct links to or from the chosen column.
  bool is_direct = false;
};

struct ColumnGraph {
  ColumnName centre;
  /// Nodes and edges are in dependency order, with sources before their readers.
  std::vector<ColumnNode> nodes;
  std::vector<ColumnEdge> edges;
  /// The views at which the lineage stops because their queries cannot be bound, each with the reason.
  std::map<lake::ObjectName, std::string> gaps;
};

/// Which links TraceColumn follows.
struct Reach {
  bool upstream = true;
  bool downstream = true;
  bool indirect = true;
};

/// Traces a column upstream and downstream. It binds only the views on the way, and reads no data. Throws
/// kTableNotFound, kWrongObjectType or kUnresolvedColumn.
ColumnGraph TraceColumn(lake::Catalog& catalog, const lake::Graph& graph, const lake::ObjectName& table,
                        std::string_view column, Reach reach);

/// Returns the JSON that `--format json` and the HTTP API share. Scripts depend on it: add keys, and never change one.
Json ColumnGraphJson(const ColumnGraph& graph);

}  // namespace mlv::lineage
