#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "delta/log.h"
#include "delta/notices.h"
#include "delta/transaction.h"

namespace mlv::delta {

/// Returns the data files, deletion vectors and change files that a commit adds to a table.
std::vector<storage::Place> FilesNeededBy(const storage::Place& table, const Actions& actions);

bool AllExist(const std::vector<storage::Place>& files);

/// Whether every file exists, and none is listed for deletion by another notice that `notice` has seen.
bool AreFilesSafe(const std::vector<storage::Place>& files, const PostedNotice& notice);

/// The version at which a new table in this folder starts. That is 0, except in a cloud while a late request may still
/// reach the log of an earlier table. Then the new table takes the versions after that table's last.
Version FirstFreeVersion(const storage::Place& table);

/// Protects a commit from its checks to its checkpoint, by a lock on the local disk and by a notice in a cloud. Without
/// it, put-if-absent would also succeed in the log of a table that has been dropped, moved or recreated, and with files
/// that a VACUUM has deleted.
class CommitGuard {
 public:
  /// `work` is kCommit or kCreate, `version` the first that the commit will try, and `files` those that it needs.
  CommitGuard(Log log, Work work, Version version, std::vector<storage::Place> files);

  /// Returns a conflict if the table is gone, a new table's folder is taken, or a needed file is missing.
  std::optional<Conflict> Check() const;
  /// Like PutCommit, but also returns kUnknown if the entry was written and yet may not be part of the table.
  [[nodiscard]] storage::PutOutcome Put(Version version, std::string_view text) const;

 private:
  std::optional<Conflict> CheckFolderOfNewTable() const;

  Log log_;
  Work work_;
  Version version_;
  std::vector<storage::Place> files_;
  std::unique_ptr<storage::Lock> lock_;
  PostedNotice notice_;
};

}  // namespace mlv::delta
