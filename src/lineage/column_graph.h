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

/// "upstream", "self" or "downstream".
std::string_view RelationName(Relation relation);

struct ColumnNode {
  ColumnName name;
  lake::ObjectKind kind = lake::ObjectKind::kTable;
  Relation relation = Relation::kSelf;
  /// Whether values flow between it and the chosen column, by a path of direct links.
  bool is_direct = false;
  /// Both are empty for a table's rows.
  std::string type;
  std::string description;
};

struct ColumnEdge {
  Link link;
  Relation relation = Relation::kUpstream;
  /// Whether it is on such a path.
  bool is_direct = false;
};

struct ColumnGraph {
  ColumnName centre;
  /// Both have sources before what reads them.
  std::vector<ColumnNode> nodes;
  std::vector<ColumnEdge> edges;
  /// The views on the way whose queries are not valid, and why. The lineage stops at them.
  std::map<lake::ObjectName, std::string> gaps;
};

struct Reach {
  bool upstream = true;
  bool downstream = true;
  bool indirect = true;
};

/// Binds only the views on the way, and reads no data. Throws kTableNotFound, kWrongObjectType or kUnresolvedColumn.
ColumnGraph TraceColumn(lake::Catalog& catalog, const lake::Graph& graph, const lake::ObjectName& table,
                        std::string_view column, Reach reach);

/// The shape that `--format json` and the HTTP API share. Scripts depend on it: add keys, and never change one.
Json ColumnGraphJson(const ColumnGraph& graph);

}  // namespace mlv::lineage
