#pragma once

#include <vector>

#include "engine/fwd.h"
#include "incremental/derivation.h"
#include "lake/record.h"
#include "refresh/workspaces.h"
#include "write/staged_commit.h"

// Decides which nodes of a view's plan keep partial results: aggregates (incremental/partial_aggregates.h), running
// totals (incremental/running_totals.h) and limits (incremental/top_rows.h). The rest of the plan then reads the
// partial results of an aggregate or a limit like one more table.
namespace mlv::refresh {

struct PlanWithPartials {
  /// A plan that gives the same rows, and reads partial results in place of their aggregates.
  plan::PlanPtr plan;
  /// The partial results that the new record is to name.
  std::vector<lake::StoredPartials> partials;
};

/// Computes and stages partial results during a rebuild: those that add little to its cost, and those of aggregates
/// that had some in `stored`. With `of_any_size`, an aggregate gets them however small its input and its groups are.
PlanWithPartials BuildPartials(const engine::Query& query, const std::vector<lake::StoredPartials>& stored,
                               write::StagedCommit& commit, bool of_any_size);

/// Merges an increment's change into the `stored` partial results, and creates new ones where the general rule would
/// read far more than has changed. It stages the files, and tells `derivation` how they changed. `workspace` must be
/// the derivation's.
PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation,
                                 EngineWorkspace& workspace);

}  // namespace mlv::refresh
