#pragma once

#include <functional>
#include <string>
#include <vector>

#include "trace/findings.h"
#include "trace/view_as_read.h"

// What single commits did to some rows of a table or view.
namespace mlv::trace {

/// Filters a table's rows down to the ones that are being traced.
using Picker = std::function<plan::PlanPtr(const plan::PlanPtr& rows)>;

/// The rows that a commit added and removed, each null if there are none. Rows that were only copied to another file
/// are in neither.
struct RowChange {
  plan::PlanPtr added;
  plan::PlanPtr removed;
};

/// Reads what a commit did to the picked rows. `pick` gets rows with the present columns of `table`. Throws if the
/// commit's files are gone.
RowChange ReadChangeOfCommit(const Located& table, const delta::Commit& commit, const Picker& pick, Finder& finder);

/// Describes a commit, as in "WRITE at 2024-05-17 08:30:00 UTC, from orders.csv".
std::string DescribeCommit(const delta::Commit& commit);

/// Finds the latest commits that added `rows`, which must have addresses. It looks back only as far as files remain.
std::vector<Finding> FindOrigins(const Located& table, const plan::PlanPtr& rows, Finder& finder);

/// Selects from the rows of an earlier version the columns that the table still has, under their present names.
plan::PlanPtr UnderPresentNames(const plan::PlanPtr& rows, const delta::Snapshot& earlier,
                                const delta::Snapshot& present);

}  // namespace mlv::trace
