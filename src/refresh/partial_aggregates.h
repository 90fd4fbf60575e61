#pragma once

#include <vector>

#include "engine/engine.h"
#include "incremental/derivation.h"
#include "lake/record.h"
#include "refresh/workspaces.h"
#include "write/staged_commit.h"

// Decides which nodes of a view's plan keep partial results: aggregates (incremental/partial_aggregates.h), running
// totals (incremental/running_totals.h) and limits (incremental/top_rows.h). To the rest of the plan, those of an
// aggregate or a limit are then one more table.
namespace mlv::refresh {

struct PlanWithPartials {
  /// A plan that gives the same rows, and reads partial results in place of their aggregates.
  plan::PlanPtr plan;
  /// The partial results that the new record is to name.
  std::vector<lake::StoredPartials> partials;
};

/// For a rebuild. It computes and stages the partial results that add little to its cost, and those of aggregates that
/// had some `stored`. With `of_any_size`, the size of an aggregate's input and of its groups does not count.
PlanWithPartials BuildPartials(const engine::Query& query, const std::vector<lake::StoredPartials>& stored,
                               write::StagedCommit& commit, bool of_any_size);

/// For an increment. It merges the change into each of the `stored` partial results, and into new ones where the
/// general rule would read far more than has changed. It stages the outcome and tells the derivation, which uses
/// `workspace`.
PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation,
                                 EngineWorkspace& workspace);

}  // namespace mlv::refresh
