#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "duck/database.h"
#include "storage/place.h"

namespace mlv::delta {

/// The log of the table in one folder, which need not exist. It keeps no state, so it is cheap to make and copy.
/// `database` is used only for Parquet checkpoints. A damaged log is a kDeltaInvalidLog error, and a reader feature
/// that LakeViews lacks is a kDeltaUnsupportedFeature.
class Log {
 public:
  Log(storage::Place location, duck::Database& database) : location_(std::move(location)), database_(&database) {}

  const storage::Place& location() const { return location_; }
  duck::Database& database() const { return *database_; }

  /// Empty if there is no table. Lists the log and reads only its last entry.
  std::optional<Version> LatestVersion() const;
  /// Null if there is no table. Given an earlier snapshot of it, reads only what was committed since.
  SnapshotPtr Latest(const SnapshotPtr& known = nullptr) const;
  /// Throws kDeltaVersionNotFound, naming the versions that there are. Given a snapshot of a little earlier, it reads
  /// only the commits between them.
  SnapshotPtr AtVersion(Version version, const SnapshotPtr& known = nullptr) const;
  /// The last version committed at or before an instant. Throws kDeltaVersionNotFound.
  SnapshotPtr AtTimestamp(int64_t micros) const;

  /// The commits from `first` to `last`, both included. Empty if one of them is no longer in the log.
  std::optional<std::vector<Commit>> ReadCommits(Version first, Version last) const;
  /// The commits that are still in the log, newest first.
  std::vector<Commit> History(std::optional<size_t> limit = {}) const;

 private:
  storage::Place location_;
  duck::Database* database_;
};

}  // namespace mlv::delta
