#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "storage/place.h"

namespace mlv::delta {

class Snapshot;
using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// A table at one version. Immutable.
class Snapshot {
 public:
  /// Applies `steps` in order to `base`, or to nothing if that is null. Throws unless LakeViews can read the result.
  /// `entry` is the status of the version's file in the log, if it has one.
  static SnapshotPtr Replay(const storage::Place& location, const Snapshot* base, std::vector<Actions> steps,
                            Version version, std::optional<storage::FileStatus> entry);

  /// The table as it would be once `actions` are committed on top of `base`, which may be null.
  static SnapshotPtr Preview(const storage::Place& location, const Snapshot* base, const Actions& actions);

  const storage::Place& location() const { return location_; }
  Version version() const { return version_; }
  /// When this version was committed, in milliseconds since 1970.
  int64_t timestamp() const { return timestamp_; }
  const Protocol& protocol() const { return protocol_; }
  const Metadata& metadata() const { return metadata_; }
  const Schema& schema() const { return metadata_.schema; }
  /// The live files, oldest first.
  const std::vector<AddFile>& files() const { return files_; }
  const std::map<std::string, AppTransaction>& transactions() const { return transactions_; }
  const std::map<std::string, DomainMetadata>& domains() const { return domains_; }
  const std::optional<storage::FileStatus>& entry() const { return entry_; }
  /// For a preview, returns the commit that is not in the log yet. Otherwise returns null.
  const Actions* pending() const { return pending_.get(); }

  /// Returns the remove actions of files that are not live, oldest first. Only checkpoints and clean-ups need them.
  std::vector<RemoveFile> Tombstones() const;
  std::optional<std::string> Property(const std::string& key) const;
  /// The version in the latest `txn` action of an application.
  std::optional<int64_t> TransactionVersion(const std::string& app_id) const;
  /// Counts the live rows from the files' statistics. Returns nothing if a file has no statistics.
  std::optional<int64_t> CountRows() const;
  int64_t SizeInBytes() const;

 private:
  void ApplyFileActions(std::vector<Actions> steps);
  void KeepRemovals(std::vector<RemoveFile> removes);

  storage::Place location_;
  Version version_ = 0;
  int64_t timestamp_ = 0;
  std::optional<storage::FileStatus> entry_;
  std::shared_ptr<const Actions> pending_;
  Protocol protocol_;
  Metadata metadata_;
  std::vector<AddFile> files_;
  /// The remove actions in commit order, in chunks that later snapshots share, since a busy table has many.
  std::vector<std::shared_ptr<const std::vector<RemoveFile>>> removals_;
  std::map<std::string, AppTransaction> transactions_;
  std::map<std::string, DomainMetadata> domains_;
};

/// Returns the live files of `one` that `other` lacks, or has with a different deletion vector.
std::vector<AddFile> FilesOnlyIn(const Snapshot& one, const Snapshot& other);

}  // namespace mlv::delta
