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
  /// The changes, in the order in which they would be published.
  std::vector<Change> changes;
  /// The errors, with file and line where known. A plan with errors cannot be applied.
  std::vector<Error> errors;
  std::vector<std::string> warnings;
  /// How many declared views need no change, and how many of those a development target reads from its base lake.
  int64_t unchanged = 0;
  int64_t borrowed = 0;

  std::unique_ptr<Draft> draft;
  /// The dependency graph of the draft. Empty if there is a cycle.
  std::optional<lake::Graph> graph;
};

/// Compares a project with a lake, which need not exist. Writes nothing, and reads no rows except the files of a view
/// of files that is new or has new file options. The project and the lake must outlive the plan. If `prunes` is false,
/// the views that the project no longer declares must stay valid, and are rebuilt when their sources change.
Plan MakePlan(const Project& project, lake::Lake& lake, bool prunes = true);

}  // namespace mlv::project
