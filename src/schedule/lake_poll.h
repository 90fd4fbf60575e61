#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "lake/graph.h"
#include "schedule/commit_watch.h"

namespace mlv::schedule {

/// One look at a lake, which reads no more of it than is asked about.
class LakePoll {
 public:
  /// With the graph of an earlier look, it need not read every view's definition again.
  explicit LakePoll(lake::Lake& lake, std::shared_ptr<const lake::Graph> graph = nullptr)
      : catalog_(lake), graph_(std::move(graph)) {}

  lake::Catalog& catalog() { return catalog_; }
  const lake::Graph& graph();
  /// Null if nothing has needed it.
  const std::shared_ptr<const lake::Graph>& known_graph() const { return graph_; }

  /// Throws kSelectedNotFound.
  std::set<lake::ObjectName> Select(const std::vector<std::string>& selectors);

  /// Differs whenever something has changed that the steps read and do not write themselves, or one of them has been
  /// defined anew.
  std::string Fingerprint(const std::set<lake::ObjectName>& steps);

  /// What the steps read and do not write themselves. Its tables are added to `watched`.
  std::vector<lake::ObjectPtr> WatchInputs(const std::set<lake::ObjectName>& steps);
  const SeenTables& watched() const { return watched_; }

  /// Whether a run of the steps would find nothing to do. What a task would find is never known.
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
