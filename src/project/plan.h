#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/graph.h"
#include "project/change.h"
#include "project/draft.h"

namespace mlv::project {

/// What applying a project would do to a lake.
struct Plan {
  /// In the order in which they would be published.
  std::vector<Change> changes;
  /// Located where they have a place. With any, the plan cannot be applied.
  std::vector<Error> errors;
  std::vector<std::string> warnings;
  /// The declared views that need no change, and how many of those a development target reads from its base.
  int64_t unchanged = 0;
  int64_t borrowed = 0;

  std::unique_ptr<Draft> draft;
  /// The graph of the draft. Some errors leave it empty.
  std::optional<lake::Graph> graph;
};

/// Reads logs and no rows, except the files of a view of files that is new or reads them in a new way. It writes
/// nothing, and the lake need not exist. Both must outlive the plan. Unless it `prunes`, the views that it would remove
/// must stay valid, and are rebuilt with what they read.
Plan MakePlan(const Project& project, lake::Lake& lake, bool prunes = true);

}  // namespace mlv::project
