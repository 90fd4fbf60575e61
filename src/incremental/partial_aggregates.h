#pragma once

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
  kKeep,  // Unknown once an inserted or deleted row has one.
};

/// The aggregate that combines the results of the call `partial`, unless they are to be kept.
std::string_view MergingFunction(const plan::ExpressionPtr& partial, Merge merge);

/// An Aggregate or Distinct node in two steps.
struct SplitAggregate {
  /// An Aggregate that gives the node's keys, the number of rows, and the other partial results.
  plan::PlanPtr partials;
  /// For each of its aggregates.
  std::vector<Merge> merges;
  /// A Project over it that gives the node's columns. For grouping sets, another Aggregate stands between the two.
  plan::PlanPtr results;

  /// The node's rows, from `rows` in the place of the partial results.
  plan::PlanPtr ResultsOver(const plan::PlanPtr& rows) const;

  plan::Columns key_columns() const {
    return {partials->columns.begin(), partials->columns.end() - std::ssize(merges)};
  }
};

/// Empty for any other node, and for one with a function, such as count(DISTINCT), whose results do not merge.
std::optional<SplitAggregate> Split(const plan::PlanPtr& node);

/// Is given an Aggregate or Distinct node, and returns a plan with the same rows and columns.
using ReplaceAggregate = std::function<plan::PlanPtr(const plan::PlanPtr&)>;

/// The rows of an aggregate with count, sum or avg of DISTINCT values, from parts that have no DISTINCT in a call: the
/// distinct pairs of key and value, and an aggregate over those. Each part goes through `replace`, from the leaves up.
/// Returns null for any other node.
plan::PlanPtr WithoutDistinctCalls(const plan::PlanPtr& node, const ReplaceAggregate& replace);

/// The partial results `before`, after a net change of the aggregate's input, as held rows. A group for which one is
/// unknown is computed again.
plan::PlanPtr MergeAllGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                             Workspace& workspace);

/// Both are held.
struct TouchedGroups {
  /// The stored rows of the groups that the change touches.
  plan::PlanPtr removed;
  /// Their new partial results.
  plan::PlanPtr added;
};

/// As MergeAllGroups, for an aggregate with keys, but it looks up only some groups. `before` may have more columns.
TouchedGroups MergeTouchedGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                                 Workspace& workspace);

}  // namespace mlv::incremental
