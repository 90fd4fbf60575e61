#pragma once

#include <string>
#include <vector>

#include "delta/log.h"
#include "delta/snapshot.h"

namespace mlv::delta {

/// A commit that may be written later, and by another process. Unlike a Transaction it never moves past another
/// writer's commit, so whatever names its version can count on that.
struct SealedCommit {
  Version version = 0;
  std::string table_id;
  /// The content of its file in the log.
  std::string text;

  /// Whether this commit is the direct successor of `latest`, which is null if there is no table.
  bool Follows(const SnapshotPtr& latest) const;
  /// Whether the table's log has this very commit.
  bool IsIn(const storage::Place& table) const;
  /// Returns the files that the commit adds to the table.
  std::vector<storage::Place> NeededFiles(const storage::Place& table) const;
};

/// Writes a sealed commit, unless another writer has its version or one of its files is gone. Returns whether the log
/// has the commit now, as it may have had already. `known` is an earlier snapshot of the table, or null.
[[nodiscard]] bool PutSealed(const Log& log, const SealedCommit& commit, const SnapshotPtr& known);

}  // namespace mlv::delta
