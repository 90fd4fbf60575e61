#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "delta/clean_up.h"
#include "delta/snapshot.h"
#include "lake/fwd.h"
#include "lake/object_name.h"

// Keeps tables quick to read and small on disk. Nothing here deletes a version that one of the lake's views last read.
namespace mlv::write {

/// Rewrites the live rows of some of a table's files, in a commit that changes no row, and returns the new files.
/// Without `sort_columns`, it sorts by the table's CLUSTER BY. Throws kDeltaConflict.
std::vector<delta::AddFile> Compact(lake::Lake& lake, const delta::SnapshotPtr& table,
                                    const std::vector<delta::AddFile>& files,
                                    const std::vector<std::string>& sort_columns = {});

class StagedCommit;

/// Does what Compact does, as part of a commit that the caller completes.
std::vector<delta::AddFile> StageCompaction(StagedCommit& commit, const std::vector<delta::AddFile>& files,
                                            const std::vector<std::string>& sort_columns = {});

struct Vacuumed {
  delta::VacuumResult result;
  /// The view that needs the oldest version, if expired files were kept for its sake.
  std::optional<lake::ObjectName> needed_by;
};

/// Deletes the files that a table stopped using at or before `cutoff`, in milliseconds since 1970.
Vacuumed Vacuum(lake::Lake& lake, const delta::Snapshot& table, int64_t cutoff, delta::VacuumMode mode);

/// What follows each commit, which led from `before` to `after`:
///
/// - Every so many commits, and at the first commit of a day (UTC), the log loses its expired entries. A view or the
///   ledger then loses its expired files too, and the lake the dropped tables that have expired.
/// - A view, the ledger, or a table with delta.autoOptimize.autoCompact merges its small files once it has many.
///
/// The commit stands whatever happens here, so a failure is given as a warning.
std::vector<std::string> TryUpkeep(lake::Lake& lake, const delta::Snapshot& before, const delta::SnapshotPtr& after);

}  // namespace mlv::write
