#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "delta/log.h"
#include "delta/snapshot.h"
#include "storage/place.h"

// Deleting what a table no longer needs. Nothing here deletes outside the table's folder, or follows a link.
namespace mlv::delta {

/// Says what a clean-up must keep.
struct Retention {
  /// Whatever was in use at or after this time is kept. In milliseconds since 1970.
  int64_t cutoff = 0;
  /// Returns the oldest version that must stay readable whatever its age, if any. That may be costly to find, so it is
  /// called only when there is something to delete.
  std::function<std::optional<Version>()> oldest_needed = [] { return std::nullopt; };
};

enum class VacuumMode : uint8_t { kDelete, kDryRun };

struct VacuumResult {
  /// The files that were deleted, or in a dry run would be.
  std::vector<storage::Place> files;
  /// The number of expired files that were kept because of Retention::oldest_needed.
  int64_t still_needed = 0;
};

/// Deletes the data files, deletion vectors and change files that no retained version names, and files that were never
/// committed. It leaves hidden files (with a name that starts with _ or .) and tables inside the table's folder.
VacuumResult Vacuum(const Log& log, const Retention& retention, VacuumMode mode);

/// Deletes the log's entries before the newest checkpoint from which every retained version can be read.
void CleanUpLog(const Log& log, const Retention& retention);

// The next two functions erase the versions before `first`, whatever the table's retention. Call them in this order.

/// Deletes the data files of those versions, and files that were never committed. Returns the files that it spares,
/// because another program may be about to commit them or because they lie outside the table's folder.
std::vector<storage::Place> DeleteFilesBefore(const Log& log, const Snapshot& first);
/// Makes the log start with a checkpoint of `first`.
void CutLogBefore(const Log& log, const Snapshot& first);

}  // namespace mlv::delta
