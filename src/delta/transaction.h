#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "delta/actions.h"
#include "delta/log.h"
#include "delta/sealed_commit.h"
#include "delta/snapshot.h"

namespace mlv::delta {

/// A row mark is a `txn` action whose id has this prefix. With a version above 0, it says that the table holds certain
/// rows, such as those of a loaded file. So it is cleared and restored with the rows: see RemoveAll and Restore.
inline constexpr std::string_view kRowMarkPrefix = "mlv.rows.";

/// The `lastUpdated` of a row mark: the end of the year 9999. Spark's checkpoints leave out the `txn` actions that are
/// older than delta.setTransactionRetentionDuration, and a file whose mark is gone would be loaded again.
inline constexpr int64_t kNeverExpires = 253'402'300'799'000;

class CommitGuard;

enum class ConflictKind : uint8_t {
  kTableExists,      // Another writer created the table first.
  kTableGone,        // It was dropped, moved or made anew, or has lost files that the commit needs.
  kMetadataChanged,  // Another writer changed the schema, the properties or the protocol.
  kSameApplication,  // Both commits have a `txn` action with one id.
  kRowsChanged,
};

/// Why a transaction could not be committed.
struct Conflict {
  ConflictKind kind = ConflictKind::kRowsChanged;
  /// The message for a kDeltaConflict error.
  std::string message;
};

/// The outcome of a commit: either the new snapshot or a conflict.
struct [[nodiscard]] CommitResult {
  SnapshotPtr snapshot;
  std::optional<Conflict> conflict;

  /// Returns the snapshot, or throws the conflict as kDeltaConflict. It is for callers that do not retry.
  SnapshotPtr OrThrow() const;
};

/// One atomic change to a table. Make it, and set its metadata, before writing data files: that is when a schema,
/// property or table feature that cannot be written is refused.
///
/// A transaction that only adds files is a blind append, which other writers' rows do not disturb. Any other is taken
/// to have read the whole table, and conflicts with every commit that changes rows.
class Transaction {
 public:
  /// Changes the table that `base` shows. With a null `base` it creates the table, and needs SetMetadata.
  Transaction(Log log, SnapshotPtr base);

  /// Sets the description, schema, partition columns and properties; the table's id and creation time are filled in.
  /// Raises the protocol only as far as these need. Changing columns other than by adding some needs RemoveAll too.
  void SetMetadata(Metadata metadata);
  /// For ALTER TABLE: takes the table's own metadata with changes that the caller knows its files and rows to allow.
  /// Fields are known by their annotations, so one with a new name is still the same field.
  void Alter(Metadata metadata);
  void SetDomain(DomainMetadata domain) { actions_.domains.push_back(std::move(domain)); }
  /// Returns the metadata as it will be after the commit.
  const Metadata& metadata() const;

  void Add(std::vector<AddFile> files);
  /// Removes a file, which must be one of the base's.
  void Remove(const AddFile& file, bool data_change = true, Properties tags = {});
  /// Removes all of the base's files, and clears the row marks.
  void RemoveAll();
  /// Adds a `cdc` action. Once a commit has any, readers of the change feed take them for all that it changed.
  void AddChangeFile(ChangeDataFile file) { actions_.change_files.push_back(std::move(file)); }
  /// Gives the table the files, row marks, columns and properties of one of its earlier versions. Nothing else may
  /// change them. Throws kDeltaVersionNotFound if a file has been deleted since.
  void Restore(const Snapshot& earlier);
  /// Adds a `txn` action. Of two concurrent commits with one `app_id`, the second conflicts.
  void SetAppVersion(std::string app_id, int64_t version);
  /// Sets the row marks of these names. Unlike other `txn` actions, they leave an append blind.
  void SetRowMarks(const std::set<std::string>& names);
  /// Says that the added rows depend on the rows that the table has, so that this is no blind append.
  void MarkTableRead() { reads_table_ = true; }
  /// Says that the commit must not be written unless these files are still there, though its actions do not name them.
  void SetOtherNeededFiles(std::vector<storage::Place> files) { other_needed_files_ = std::move(files); }
  /// Returns all files that must exist for the commit to be written.
  std::vector<storage::Place> NeededFiles() const;
  /// Sets what the table's history shows, such as "WRITE" with {"mode": "Append"} and {"numOutputRows": "3"}.
  void SetOperation(std::string name, Properties parameters = {}, Properties metrics = {});

  const Actions& actions() const { return actions_; }
  /// The table as it would be after the commit, for queries over rows that are not yet published.
  SnapshotPtr Preview() const;

  /// Writes the next version, moving past other writers' commits that do not conflict, and a checkpoint when one is
  /// due. Call it once. After a conflict nothing is committed.
  CommitResult Commit();
  /// An alternative to Commit: fixes the commit's version and content, for PutSealed to write later.
  SealedCommit Seal();
  /// Whether the commit may be in the log, which is possible after an error too. If not, the caller must delete the
  /// added files.
  bool MayBeCommitted() const;

 private:
  bool IsBlindAppend() const;
  void ResetRowMarks(const Snapshot* earlier);
  void Validate() const;
  void AdoptMetadata(Metadata metadata);
  void FindFilesWithoutRowIds();
  void Stamp(const Snapshot* previous, Version version);
  bool IsBaseStillInLog() const;
  bool TryPut(const CommitGuard& guard, Version version);
  CommitResult Publish(const CommitGuard& guard, Version version);
  CommitResult CommitUnderGuard();

  Log log_;
  SnapshotPtr base_;
  Actions actions_;
  std::vector<storage::Place> other_needed_files_;
  bool reads_table_ = false;
  bool restores_ = false;
  bool alters_ = false;
  /// The indexes of the adds that need row ids. They get them on each attempt, since the ids depend on earlier commits.
  std::vector<size_t> files_without_row_ids_;
  /// The version of the put that is under way, or that failed with an error.
  std::optional<Version> attempted_;
  bool may_be_committed_ = false;
};

}  // namespace mlv::delta
