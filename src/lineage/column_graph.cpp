#include "lineage/column_graph.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/documents.h"

namespace mlv::lineage {
namespace {

bool HasQuery(lake::ObjectKind kind) {
  return kind == lake::ObjectKind::kMaterializedView || kind == lake::ObjectKind::kPlainView;
}

/// Visits the views in dependency order or in its reverse, so that one visit to each finds every path.
class ColumnWalk {
 public:
  ColumnWalk(lake::Catalog& catalog, const lake::Graph& graph, const lake::ObjectName& table, std::string_view column,
             bool follows_indirect)
      : catalog_(&catalog), graph_(&graph), follows_indirect_(follows_indirect) {
    const Schema& columns = ColumnsAt(table);
    result_.centre = {.table = table, .column = columns[lake::RequireColumn(columns, column, table.Quoted())].name};
    reached_[result_.centre] = true;
  }

  void GoUpstream() {
    const lake::ObjectName& start = result_.centre.table;
    if (follows_indirect_) reached_[{.table = start}] = false;
    std::set<lake::ObjectName> names = graph_->Upstream(start);
    names.insert(start);
    std::vector<ColumnEdge> edges;
    const std::vector<lake::ObjectName> order = graph_->InDependencyOrder(names);
    for (const lake::ObjectName& name : order | std::views::reverse) {
      if (HasReached(name)) edges = Concatenate(Follow(name, Relation::kUpstream), edges);
    }
    AddUnlessIdle(edges);
  }

  void GoDownstream() {
    // The columns found upstream may also feed views downstream, but that is no part of this column's lineage.
    reached_ = {{result_.centre, true}};
    for (const lake::ObjectName& name : graph_->InDependencyOrder(graph_->Downstream(result_.centre.table))) {
      if (std::ranges::any_of(graph_->Get(name).sources, [&](const auto& source) { return HasReached(source); }))
        Append(result_.edges, Follow(name, Relation::kDownstream));
    }
  }

  ColumnGraph Finish() && {
    std::map<ColumnName, ColumnNode> nodes{{result_.centre, {.name = result_.centre, .is_direct = true}}};
    for (const ColumnEdge& edge : result_.edges) {
      for (const ColumnName& name : {edge.link.source, edge.link.target})
        nodes.try_emplace(name, ColumnNode{.name = name, .relation = edge.relation}).first->second.is_direct |=
            edge.is_direct;
    }
    std::map<lake::ObjectName, std::vector<ColumnNode>> tables;
    for (const auto& [name, node] : nodes) tables[name.table].push_back(WithDetails(node));
    const auto names = std::views::keys(tables);
    for (const lake::ObjectName& name : graph_->InDependencyOrder({names.begin(), names.end()}))
      Append(result_.nodes, tables.at(name));
    return std::move(result_);
  }

 private:
  bool HasReached(const lake::ObjectName& table) const {
    const auto first = reached_.lower_bound({.table = table});
    return first != reached_.end() && first->first.table == table;
  }

  /// Returns the links into a view that continue from a column that has been reached, and marks their other ends.
  std::vector<ColumnEdge> Follow(const lake::ObjectName& view, Relation way) {
    std::vector<ColumnEdge> edges;
    for (Link& link : LinksOf(view)) {
      const auto from = reached_.find(way == Relation::kUpstream ? link.target : link.source);
      if (from == reached_.end() || !(follows_indirect_ || link.IsDirect())) continue;
      const bool is_direct = from->second && link.IsDirect();
      reached_[way == Relation::kUpstream ? link.source : link.target] |= is_direct;
      edges.push_back({.link = std::move(link), .relation = way, .is_direct = is_direct});
    }
    return edges;
  }

  std::vector<Link> LinksOf(const lake::ObjectName& name) {
    if (!HasQuery(graph_->Get(name).kind)) return {};
    try {
      const lake::ObjectPtr view = catalog_->GetReadable(name);
      if (view->definition && view->definition->is_spark_only) result_.gaps[name] = "only Spark can read its query";
      return LinksInto(*catalog_, *view, PlainViews::kAsSources);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      result_.gaps[name] = error.message();
      return {};
    }
  }

  /// Adds the edges, but an indirect link from a table's rows only if some column further upstream decides those rows.
  void AddUnlessIdle(const std::vector<ColumnEdge>& edges) {
    std::set<ColumnName> targets;
    for (const ColumnEdge& edge : edges) {
      if (!edge.link.source.column && !edge.link.IsDirect() && !targets.contains(edge.link.source)) continue;
      targets.insert(edge.link.target);
      result_.edges.push_back(edge);
    }
  }

  ColumnNode WithDetails(ColumnNode node) {
    const ColumnName& name = node.name;
    node.kind = graph_->Get(name.table).kind;
    const Schema& columns = ColumnsAt(name.table);
    if (const auto index = name.column ? FindField(columns, *name.column) : std::nullopt) {
      node.type = columns[*index].type.ToString();
      node.description = lake::DecodeColumnComment(columns[*index].metadata).value_or("");
    }
    return node;
  }

  const Schema& ColumnsAt(const lake::ObjectName& name) {
    if (const auto known = columns_.find(name); known != columns_.end()) return known->second;
    const lake::GraphNode& node = graph_->Get(name);
    if (node.kind == lake::ObjectKind::kTask)
      throw Error(ErrorCode::kWrongObjectType, name.Quoted() + " is a task, which has no columns");
    Schema columns = node.kind == lake::ObjectKind::kFolder ? ColumnsOfFolder(node)
                                                            : ColumnsOfObject(*catalog_, *catalog_->GetReadable(name));
    return columns_[name] = std::move(columns);
  }

  /// Returns a folder's columns, as the views that read the folder have found them.
  Schema ColumnsOfFolder(const lake::GraphNode& folder) {
    Schema columns;
    for (const lake::ObjectName& reader : folder.dependants) {
      if (graph_->Get(reader).kind == lake::ObjectKind::kTask) continue;
      try {
        for (const auto& [table, name] :
             BindStoredQuery(*catalog_, *catalog_->GetReadable(reader), PlainViews::kAsSources).sources) {
          if (name != folder.name) continue;
          std::ranges::copy_if(table->schema(), std::back_inserter(columns),
                               [&](const Field& column) { return !FindField(columns, column.name); });
        }
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kCancelled) throw;
        result_.gaps[reader] = error.message();
      }
    }
    return columns;
  }

  lake::Catalog* catalog_;
  const lake::Graph* graph_;
  bool follows_indirect_;
  std::map<lake::ObjectName, Schema> columns_;
  /// The columns reached so far, and for each whether a path of direct links reached it.
  std::map<ColumnName, bool> reached_;
  ColumnGraph result_;
};

Json ColumnNodeJson(const ColumnNode& node) {
  Json json;
  json["name"] = node.name.ToString();
  json["table"] = node.name.table.ToString();
  json["kind"] = lake::KindName(node.kind);
  json["column"] = JsonOrNull(node.name.column);
  json["type"] = node.type;
  json["description"] = node.description;
  json["relation"] = RelationName(node.relation);
  json["direct"] = node.is_direct;
  return json;
}

Json ColumnEdgeJson(const ColumnEdge& edge) {
  Json json;
  json["source"] = edge.link.source.ToString();
  json["target"] = edge.link.target.ToString();
  json["relation"] = RelationName(edge.relation);
  json["direct"] = edge.is_direct;
  for (const plan::Influence influence : edge.link.influences) json["how"].push_back(plan::InfluenceName(influence));
  return json;
}

}  // namespace

std::string_view RelationName(Relation relation) {
  constexpr std::array<std::string_view, 3> kNames = {"upstream", "self", "downstream"};
  return kNames.at(static_cast<size_t>(relation));
}

ColumnGraph TraceColumn(lake::Catalog& catalog, const lake::Graph& graph, const lake::ObjectName& table,
                        std::string_view column, Reach reach) {
  ColumnWalk walk(catalog, graph, table, column, reach.indirect);
  if (reach.upstream) walk.GoUpstream();
  if (reach.downstream) walk.GoDownstream();
  return std::move(walk).Finish();
}

Json ColumnGraphJson(const ColumnGraph& graph) {
  Json json;
  json["name"] = graph.centre.ToString();
  for (const char* key : {"nodes", "edges", "gaps"}) json[key] = Json::array();
  for (const ColumnNode& node : graph.nodes) json["nodes"].push_back(ColumnNodeJson(node));
  for (const ColumnEdge& edge : graph.edges) json["edges"].push_back(ColumnEdgeJson(edge));
  for (const auto& [view, reason] : graph.gaps) json["gaps"].push_back({{"view", view.ToString()}, {"reason", reason}});
  return json;
}

}  // namespace mlv::lineage
