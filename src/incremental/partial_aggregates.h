#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "incremental/change.h"

// The general rule reads all rows of each group that changed, which is slow when groups are large. But counts, sums and
// extremes follow from a few partial results per group, and those can be stored and merged with a change.
namespace mlv::incremental {

/// How a partial result of stored rows combines with those of inserted and deleted ones.
enum class Merge : uint8_t {
  kAdd,
  kLeast,  // Unknown once a least value is deleted.
  kGreatest,
  kKeep,  // Keeps the stored value. Unknown once an inserted or deleted row has a value of its own.
};

/// Returns the name of the aggregate function that merges the results of the call `partial`. Not for Merge::kKeep.
std::string_view MergingFunction(const plan::ExpressionPtr& partial, Merge merge);

/// An Aggregate or Distinct node split into two steps: computing partial results, and deriving its own from them.
struct SplitAggregate {
  /// An Aggregate that gives the node's keys, the number of rows, and the other partial results.
  plan::PlanPtr partials;
  /// How each aggregate of `partials` merges.
  std::vector<Merge> merges;
  /// A Project over `partials` that gives the node's columns. For grouping sets, another Aggregate stands between them.
  plan::PlanPtr results;

  /// Returns the node's rows, computed from `rows` in place of `partials`.
  plan::PlanPtr ResultsOver(const plan::PlanPtr& rows) const;

  /// Whether every partial result is a sum or a count, so that no deletion can make one unknown.
  bool OnlyAdds() const { return std::ranges::count(merges, Merge::kAdd) == std::ssize(merges); }

  plan::Columns key_columns() const {
    return {partials->columns.begin(), partials->columns.end() - std::ssize(merges)};
  }
};

/// Splits an Aggregate or Distinct node. Returns nothing for other nodes, or if a function's results do not merge, as
/// those of count(DISTINCT) do not.
std::optional<SplitAggregate> Split(const plan::PlanPtr& node);

/// Takes an Aggregate or Distinct node, and returns a plan with the same rows and columns.
using ReplaceAggregate = std::function<plan::PlanPtr(const plan::PlanPtr&)>;

/// Rewrites an aggregate with count, sum or avg of DISTINCT values into parts that have no DISTINCT call: the distinct
/// pairs of key and value, and an aggregate over those. Each part goes through `replace`, from the leaves up. Returns
/// null for any other node.
plan::PlanPtr WithoutDistinctCalls(const plan::PlanPtr& node, const ReplaceAggregate& replace);

/// Merges a net change of the aggregate's input into the partial results `before`, and returns them as held rows. A
/// group with an unknown result is computed again from the input.
plan::PlanPtr MergeAllGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                             Workspace& workspace);

/// The old and new partial results of the groups that a change touches. Both plans are held.
struct TouchedGroups {
  /// The stored rows of the groups that the change touches.
  plan::PlanPtr removed;
  /// The new partial results of those groups.
  plan::PlanPtr added;
};

/// Like MergeAllGroups, but looks up only the groups that the change touches. The aggregate must have keys. `before`
/// may have extra columns, which `removed` then has too.
TouchedGroups MergeTouchedGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                                 Workspace& workspace);

}  // namespace mlv::incremental
