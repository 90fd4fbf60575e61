#pragma once

#include <cstdint>
#include <optional>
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

/// An Aggregate or Distinct node in two steps.
struct SplitAggregate {
  /// An Aggregate that gives the node's keys, the number of rows, and the other partial results.
  plan::PlanPtr partials;
  /// For each of its aggregates.
  std::vector<Merge> merges;
  /// A Project over it that gives the node's columns.
  plan::PlanPtr results;
};

/// Empty for any other node, and for one with a function, such as count(DISTINCT), whose results do not merge.
std::optional<SplitAggregate> Split(const plan::PlanPtr& node);

/// Each of these is a scan of held or stored rows: all = before + added - removed.
struct MergedPartials {
  plan::PlanPtr all;
  plan::PlanPtr added;
  plan::PlanPtr removed;
};

/// The partial results after a net change of the aggregate's input. `before` and the result have their columns. A group
/// for which one is unknown is computed again.
MergedPartials MergeChange(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                           Workspace& workspace);

}  // namespace mlv::incremental
