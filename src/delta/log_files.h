#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"
#include "storage/place.h"

// The files in a table's _delta_log folder.
namespace mlv::delta {

storage::Place LogFolder(const storage::Place& table);
/// How the names of a version's files start.
std::string VersionPrefix(Version version);
storage::Place CommitFile(const storage::Place& table, Version version);

struct CheckpointFiles {
  Version version = 0;
  std::vector<std::string> parts;

  bool operator==(const CheckpointFiles&) const = default;
};

/// Both lists ascend. A listing made while others commit may skip a version, so a gap in it proves nothing.
struct LogListing {
  std::vector<Version> commits;
  /// Only those that have all their parts.
  std::vector<CheckpointFiles> checkpoints;

  std::optional<Version> LastVersion() const;
  bool operator==(const LogListing&) const = default;
};

/// Lists the log from version `first` to its end. Compacted logs are optional, and are ignored.
LogListing ListLog(const storage::Place& table, Version first = 0);

/// The operation of an entry that only keeps the name of an erased commit taken.
inline constexpr std::string_view kErasedOperation = "ERASED VERSION";

/// Empty if the log has no such entry, or if it was erased.
std::optional<Commit> ReadCommit(const storage::Place& table, Version version);

/// kTaken if another writer has that version, and kUnknown if the store kept failing to answer. `text` must differ
/// from every other writer's, as a txnId makes it.
[[nodiscard]] storage::PutOutcome PutCommit(const storage::Place& table, Version version, std::string_view text);
[[noreturn]] void ThrowUnknownOutcome(const storage::Place& table, Version version);

/// The commitInfo of a new commit, with its time, engine and id.
CommitInfo NewCommitInfo(std::string operation);

/// The operation of the commit that ends a table.
inline constexpr std::string_view kDropOperation = "DROP TABLE";
bool IsTombstone(const Commit& commit);
/// Whether the log's last version is a tombstone. A damaged commit is none.
bool EndsInTombstone(const storage::Place& table, Version last);
/// Whether LakeViews created a table with this commit. What the log has before it belongs to an earlier table; see
/// FirstFreeVersion.
bool StartsTable(const Actions& commit);

/// Deletes a log that ends in a tombstone, the tombstone last. The caller holds the log's lock.
void DeleteLog(const storage::Place& table, Version tombstone);

}  // namespace mlv::delta
