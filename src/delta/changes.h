#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"

namespace mlv::delta {

class Log;

/// What happened to a table's rows between two versions. As bags: after = before + added - removed.
///
/// Scan either list with `engine::DeltaSource(name, after, files)`. A file that was added and removed again is in
/// neither, and a file whose deletion vector changed stands for only the rows that differ. A row that was merely copied
/// to another file, as by another program's UPDATE without deletion vectors, is in both. A file may be listed more than
/// once.
struct TableChange {
  SnapshotPtr before;
  SnapshotPtr after;
  std::vector<AddFile> added;
  std::vector<AddFile> removed;
  /// Change-data files that stand for the commits which rewrote far more rows than they changed. Their rows come on
  /// top of the two lists. Scan them with ChangeFileTable(*after).
  std::vector<AddFile> from_feed;

  /// For each column of `after`: whether it had that name and type, and was stored alike, in every version from
  /// `before` on. Only these columns may be read from `added` and `removed`.
  std::vector<bool> is_column_stable;
  /// False once a clean-up has deleted files of `before`. The two lists can be read even then.
  bool can_read_before = true;
  /// Whether one of the commits has kErasureParameter.
  bool has_erasure = false;

  bool empty() const { return added.empty() && removed.empty() && from_feed.empty(); }
};

/// The reason why a change cannot be derived from the log.
struct UnknownChange {
  enum class Cause : uint8_t { kOtherTable, kEarlierVersion, kGapInLog, kFileDeleted, kOverwrittenCommit };
  Cause cause = Cause::kGapInLog;
  /// A phrase that follows the table's name in a sentence, such as "was replaced by another table".
  std::string description;
};

using ChangeResult = std::variant<TableChange, UnknownChange>;

/// Returns the commits after version `since` up to `after`, which may be a preview, or nothing if the log lacks one.
std::optional<std::vector<Commit>> ReadCommitsSince(const Log& log, Version since, const Snapshot& after);

/// Whether the log has every commit after version `since` up to `after`, and none of them changes rows.
bool HasSameRowsSince(const Log& log, Version since, const Snapshot& after);

/// The change from version `since` of the table with the id `table_id` to `after`, which may be a preview. It reads the
/// commits between them and the deletion vectors that changed, but no rows. `known` is as for Log::AtVersion.
ChangeResult ReadChange(const Log& log, const std::string& table_id, Version since, const SnapshotPtr& after,
                        const SnapshotPtr& known = nullptr);

}  // namespace mlv::delta
