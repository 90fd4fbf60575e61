#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "lake/catalog.h"
#include "lake/graph.h"
#include "schedule/commit_watch.h"

namespace mlv::schedule {

/// One poll of a lake by the scheduler. It reads lazily, and only as much of the lake as it is asked about.
class LakePoll {
 public:
  /// Passing the graph of an earlier poll saves reading every view's definition again.
  explicit LakePoll(lake::Lake& lake, std::shared_ptr<const lake::Graph> graph = nullptr)
      : catalog_(lake), graph_(std::move(graph)) {}

  lake::Catalog& catalog() { return catalog_; }
  const lake::Graph& graph();
  /// Returns the graph, or null if nothing has needed it yet.
  const std::shared_ptr<const lake::Graph>& known_graph() const { return graph_; }

  /// Returns the steps that the selectors pick. Throws kSelectedNotFound.
  std::set<lake::ObjectName> Select(const std::vector<std::string>& selectors);

  /// Returns a hash that changes whenever one of the steps is redefined, or something changes that the steps read and
  /// do not write themselves.
  std::string Fingerprint(const std::set<lake::ObjectName>& steps);

  /// Returns the objects that the steps read and do not write themselves, and adds the tables among them to `watched`.
  std::vector<lake::ObjectPtr> WatchInputs(const std::set<lake::ObjectName>& steps);
  const SeenTables& watched() const { return watched_; }

  /// Returns whether a run of the steps would find nothing to do. A task never counts as up to date.
  bool AreUpToDate(const std::set<lake::ObjectName>& steps, int64_t now_micros);

 private:
  bool IsWrittenByRun(const lake::ObjectName& name, const std::set<lake::ObjectName>& steps);
  std::string FingerprintOfFiles(const lake::Object& view, const std::set<lake::ObjectName>& steps);

  lake::Catalog catalog_;
  std::shared_ptr<const lake::Graph> graph_;
  SeenTables watched_;
  std::map<lake::ObjectName, bool> is_up_to_date_;
};

}  // namespace mlv::schedule
