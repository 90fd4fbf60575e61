#pragma once

#include <functional>
#include <string>
#include <vector>

#include "trace/findings.h"
#include "trace/view_as_read.h"

// What single commits did to some rows of a table or view.
namespace mlv::trace {

/// Gives those of a table's rows that are of interest.
using Picker = std::function<plan::PlanPtr(const plan::PlanPtr& rows)>;

/// Each is null if there are no such rows. Rows that were only copied to another file are in neither.
struct RowChange {
  plan::PlanPtr added;
  plan::PlanPtr removed;
};

/// The picker is given rows under the columns that `table` has. Throws if the commit's files are gone.
RowChange ReadChangeOfCommit(const Located& table, const delta::Commit& commit, const Picker& pick, Finder& finder);

/// Such as "WRITE at 2024-05-17 08:30:00 UTC, from orders.csv".
std::string DescribeCommit(const delta::Commit& commit);

/// The last commits that added these rows, which have addresses, as far back as the table keeps its files.
std::vector<Finding> FindOrigins(const Located& table, const plan::PlanPtr& rows, Finder& finder);

/// Rows of an earlier version of a table, with those of its columns that it still has, as they are called now.
plan::PlanPtr UnderPresentNames(const plan::PlanPtr& rows, const delta::Snapshot& earlier,
                                const delta::Snapshot& present);

}  // namespace mlv::trace
