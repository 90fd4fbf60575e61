#pragma once

#include <vector>

#include "engine/engine.h"
#include "incremental/derivation.h"
#include "lake/record.h"
#include "write/staged_commit.h"

// Keeps the partial results of aggregates with large groups (incremental/partial_aggregates.h) and of limits
// (incremental/top_rows.h). To the rest of a view's plan, each is then one more table.
namespace mlv::refresh {

struct PlanWithPartials {
  /// A plan that gives the same rows, and reads partial results in place of their aggregates.
  plan::PlanPtr plan;
  /// The partial results that the new record is to name.
  std::vector<lake::StoredPartials> partials;
};

/// For a rebuild. It computes and stages the partial results that are worth keeping. With `of_any_size` that is all
/// which have few enough groups.
PlanWithPartials BuildPartials(const engine::Query& query, write::StagedCommit& commit, bool of_any_size);

/// For an increment. It merges the change into each of the `stored` partial results, stages the outcome, and tells the
/// derivation how they have changed.
PlanWithPartials AdvancePartials(const plan::PlanPtr& plan, const std::vector<lake::StoredPartials>& stored,
                                 write::StagedCommit& commit, incremental::Derivation& derivation);

}  // namespace mlv::refresh
