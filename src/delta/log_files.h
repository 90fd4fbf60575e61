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
/// Returns the zero-padded number with which the names of a version's files start.
std::string VersionPrefix(Version version);
storage::Place CommitFile(const storage::Place& table, Version version);

struct CheckpointFiles {
  Version version = 0;
  std::vector<std::string> parts;

  bool operator==(const CheckpointFiles&) const = default;
};

/// The commits and checkpoints in a log, in ascending order. A listing made while others commit may skip a version, so
/// a gap in it proves nothing.
struct LogListing {
  std::vector<Version> commits;
  /// The complete checkpoints. One that lacks any of its parts is left out.
  std::vector<CheckpointFiles> checkpoints;

  std::optional<Version> LastVersion() const;
  bool operator==(const LogListing&) const = default;
};

/// Lists the log from version `first` to its end. Compacted logs are optional, and are ignored.
LogListing ListLog(const storage::Place& table, Version first = 0);

/// The operation of a placeholder that replaces an erased commit, so that its version stays taken.
inline constexpr std::string_view kErasedOperation = "ERASED VERSION";

/// Reads one commit. Returns nothing if the log has no such entry, or if it was erased.
std::optional<Commit> ReadCommit(const storage::Place& table, Version version);

/// Writes a commit file if its version is free. Returns kTaken if another writer has that version, and kUnknown if the
/// store kept failing to answer. `text` must differ from every other writer's, which its txnId ensures.
[[nodiscard]] storage::PutOutcome PutCommit(const storage::Place& table, Version version, std::string_view text);
[[noreturn]] void ThrowUnknownOutcome(const storage::Place& table, Version version);

/// Returns the commitInfo for a new commit, with its time, engine and a random txnId.
CommitInfo NewCommitInfo(std::string operation);

/// The operation of a tombstone, which is the commit that drops a table.
inline constexpr std::string_view kDropOperation = "DROP TABLE";
bool IsTombstone(const Commit& commit);
/// Whether the commit of version `last` is a tombstone. A damaged commit does not count as one.
bool EndsInTombstone(const storage::Place& table, Version last);
/// Whether LakeViews created a table with this commit. What the log has before it belongs to an earlier table; see
/// FirstFreeVersion.
bool StartsTable(const Actions& commit);

/// Deletes a log that ends in a tombstone, the tombstone last. The caller holds the log's lock.
void DeleteLog(const storage::Place& table, Version tombstone);

}  // namespace mlv::delta
