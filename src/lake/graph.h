#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lake/catalog.h"
#include "lake/object_kind.h"
#include "lake/object_name.h"
#include "lake/task.h"

namespace mlv::lake {

struct GraphNode {
  ObjectName name;
  ObjectKind kind = ObjectKind::kMissing;
  std::vector<ObjectName> sources;     // What its query names, sorted.
  std::vector<ObjectName> dependants;  // The views that name it, sorted.
  std::vector<std::string> tags;       // From the property mlv.tags.
  std::string area;                    // From the property mlv.area.
};

enum class Extent : uint8_t {
  kOneLake,   // What is read from attached lakes counts as a table, and they are not opened.
  kUpstream,  // With all that is upstream in other lakes.
};

/// Every table, view and task of a lake, and what reads what. It needs no query to be valid.
class Graph {
 public:
  static Graph Load(Lake& lake);
  explicit Graph(Catalog& catalog);
  /// With these tasks in place of the lake's. What a task writes has it as a source.
  Graph(Catalog& catalog, const std::vector<Task>& tasks, Extent extent = Extent::kOneLake);

  const std::map<ObjectName, GraphNode>& nodes() const { return nodes_; }
  /// Throws kTableNotFound, with the closest names.
  const GraphNode& Get(const ObjectName& name) const;
  /// As Lake::ParseName, but text with a slash is the path of a folder.
  ObjectName ParseName(const Lake& lake, std::string_view text) const;

  /// All that `name` reads, or that reads it, directly or not.
  std::set<ObjectName> Upstream(const ObjectName& name) const;
  std::set<ObjectName> Downstream(const ObjectName& name) const;

  /// The views whose queries read `name`, directly or through plain views.
  std::set<ObjectName> Readers(const ObjectName& name) const;
  /// The other way round: what the query of `name` reads, and the tasks that write that.
  std::set<ObjectName> Inputs(const ObjectName& name) const;

  /// Sources before what reads them, and otherwise by name. Throws kCycle with the path.
  std::vector<ObjectName> InDependencyOrder(const std::set<ObjectName>& names) const;

 private:
  void Link(Catalog& catalog, const std::vector<ObjectPtr>& objects, const std::vector<Task>& tasks, Extent extent);
  void AddWriter(const Task& task);

  std::map<ObjectName, GraphNode> nodes_;
};

/// Throws kCycle with the path if a view `name` that reads `sources` would depend on itself. Reads only what is
/// upstream of them.
void RefuseCycle(Catalog& catalog, const ObjectName& name, std::span<const ObjectName> sources);

/// The materialized views that selectors choose; all of them for no selector. A selector is `schema.view`,
/// `schema.*`, `tag:NAME` or `area:NAME`; `+x` adds what is upstream, and `x+` what is downstream. Throws
/// kSelectedNotFound for one that chooses nothing.
std::set<ObjectName> SelectViews(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);
/// Selects tasks as well as views.
std::set<ObjectName> SelectSteps(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);
/// Also selects every step upstream. This is the only selection that includes the views of other lakes.
std::set<ObjectName> SelectAcrossLakes(const Lake& lake, const Graph& graph, std::span<const std::string> selectors);

}  // namespace mlv::lake
