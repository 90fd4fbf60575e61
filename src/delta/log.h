#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "duck/fwd.h"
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

  /// Returns the latest version, or nothing if there is no table. It lists the log and reads only the last entry.
  std::optional<Version> LatestVersion() const;
  /// Returns the latest snapshot, or null if there is no table. Given an earlier snapshot, it reads only later commits.
  SnapshotPtr Latest(const SnapshotPtr& known = nullptr) const;
  /// Returns the snapshot of a version, or throws kDeltaVersionNotFound with the range of available versions. If
  /// `known` is a slightly earlier snapshot, only the commits in between are read.
  SnapshotPtr AtVersion(Version version, const SnapshotPtr& known = nullptr) const;
  /// Returns the last version committed at or before an instant. Throws kDeltaVersionNotFound.
  SnapshotPtr AtTimestamp(int64_t micros) const;

  /// Returns the commits from `first` to `last` inclusive, or nothing if one of them is no longer in the log.
  std::optional<std::vector<Commit>> ReadCommits(Version first, Version last) const;
  /// Returns the commits that are still in the log, newest first.
  std::vector<Commit> History(std::optional<size_t> limit = {}) const;

 private:
  storage::Place location_;
  duck::Database* database_;
};

}  // namespace mlv::delta
