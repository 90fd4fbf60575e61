#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/object.h"
#include "lake/object_kind.h"
#include "lake/object_name.h"
#include "lake/task.h"

namespace mlv::lake {

struct GraphNode {
  ObjectName name;
  ObjectKind kind = ObjectKind::kMissing;
  std::vector<ObjectName> sources;     // What the node reads, sorted.
  std::vector<ObjectName> dependants;  // The views that read the node, sorted.
  std::vector<std::string> tags;       // From the property mlv.tags.
  std::string area;                    // From the property mlv.area.
};

enum class Extent : uint8_t {
  kOneLake,   // An object of an attached lake counts as a table, and that lake is not opened.
  kUpstream,  // The graph also has everything that is upstream in other lakes.
};

/// Every table, view and task of a lake, and what reads what. It needs no query to be valid.
class Graph {
 public:
  static Graph Load(Lake& lake);
  explicit Graph(Catalog& catalog);
  /// Builds the graph with `tasks` in place of the lake's own. A task counts as a source of what it writes.
  Graph(Catalog& catalog, const std::vector<Task>& tasks, Extent extent = Extent::kOneLake);

  const std::map<ObjectName, GraphNode>& nodes() const { return nodes_; }
  /// Throws kTableNotFound, with the closest names.
  const GraphNode& Get(const ObjectName& name) const;
  /// Parses a name as Lake::ParseName does, except that text with a slash is the path of a folder.
  ObjectName ParseName(const Lake& lake, std::string_view text) const;

  /// These two return all that `name` reads, and all that reads it, directly or not.
  std::set<ObjectName> Upstream(const ObjectName& name) const;
  std::set<ObjectName> Downstream(const ObjectName& name) const;

  /// Returns the views whose queries read `name`, directly or through plain views.
  std::set<ObjectName> Readers(const ObjectName& name) const;
  /// Returns what the query of `name` reads, directly or through plain views, and the tasks that write that.
  std::set<ObjectName> Inputs(const ObjectName& name) const;

  /// Sorts the names so that sources come before their readers, and otherwise by name. Throws kCycle with the path.
  std::vector<ObjectName> InDependencyOrder(const std::set<ObjectName>& names) const;

 private:
  void Link(Catalog& catalog, const std::vector<ObjectPtr>& objects, const std::vector<Task>& tasks, Extent extent);
  void AddWriter(const Task& task);

  std::map<ObjectName, GraphNode> nodes_;
};

/// Throws kCycle with the path if a view `name` that reads `sources` would depend on itself. Reads only what is
/// upstream of them.
void RefuseCycle(Catalog& catalog, const ObjectName& name, std::span<const ObjectName> sources);

/// Returns the materialized views that the selectors choose, or all if there is no selector. A selector is
/// `schema.view`, `schema.*`, `tag:NAME` or `area:NAME`; `+x` adds what is upstream, and `x+` what is downstream.
/// Throws kSelectedNotFound for a selector that chooses nothing.
std::set<ObjectName> SelectViews(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);
/// Selects tasks as well as views.
std::set<ObjectName> SelectSteps(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);
/// Like SelectSteps, but adds every step upstream. This is the only selection that includes the views of other lakes.
std::set<ObjectName> SelectAcrossLakes(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);

}  // namespace mlv::lake
