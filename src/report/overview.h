#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/ages.h"
#include "lake/graph.h"
#include "refresh/listing.h"
#include "report/refreshes.h"

// The state of everything in a lake's graph, at one moment.
namespace mlv::report {

struct NodeState {
  /// The summary of a table or view. A task, a folder or a missing object has none.
  std::optional<refresh::ObjectSummary> object;
  std::string comment;
  /// The values of the properties mlv.owner and mlv.commit.
  std::string owner;
  std::string commit;
  /// The location that the node points to, if it is a shortcut.
  std::string shortcut;
  std::optional<lake::SourceAge> age;
  /// The overdue sources upstream of the node, directly or not.
  std::vector<lake::ObjectName> overdue_sources;
  std::optional<int64_t> target_lag;
  std::optional<LastRefresh> last;
};

struct Overview {
  int64_t micros = 0;
  lake::Graph graph;
  /// The state of each node of the graph.
  std::map<lake::ObjectName, NodeState> states;
};

/// Reads only Delta logs and the ledger, and no rows of other tables.
Overview ReadOverview(lake::Lake& lake);

}  // namespace mlv::report
