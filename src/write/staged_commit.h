#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "delta/transaction.h"
#include "engine/engine.h"
#include "lake/fwd.h"
#include "plan/settings.h"
#include "write/file_layout.h"

namespace mlv::write {

/// Whether written rows get new row ids. With kKept, they end with the two hidden columns of delta::WithRowIdColumns.
enum class RowIds : uint8_t { kNew, kKept };

/// A Delta transaction with the files that were written for it. Unless it commits, it deletes them again.
class StagedCommit {
 public:
  /// With a null `base`, it creates the table. Without an `engine`, the embedded one writes the files.
  StagedCommit(lake::Lake& lake, storage::Place table, delta::SnapshotPtr base, engine::Engine* engine = nullptr);
  ~StagedCommit();
  StagedCommit(const StagedCommit&) = delete;
  StagedCommit& operator=(const StagedCommit&) = delete;

  lake::Lake& lake() const { return *lake_; }
  engine::Engine& engine() const { return *engine_; }
  const storage::Place& folder() const { return table_; }
  const delta::SnapshotPtr& base() const { return base_; }
  delta::Transaction& transaction() { return transaction_; }

  /// Alters the table before any rows are written. From then on base() shows its files under the new columns.
  void Alter(delta::Metadata metadata);

  /// Sets the layout of new files. By default they get that of the table's other files.
  void SetLayout(FileLayout layout) { layout_ = std::move(layout); }

  /// Sets the time zone and ANSI mode in which the table's CHECK constraints are tested.
  void SetSettings(plan::Settings settings) { settings_ = std::move(settings); }

  /// Writes a query's rows, which have the table's columns, as data files and adds them to the transaction. Enforces
  /// the table's own rules (see TableRules). The rows are sorted by `sort_columns`, or else by the table's CLUSTER BY.
  engine::WriteResult Write(const engine::Query& query, const std::vector<engine::RowCheck>& checks = {},
                            const std::vector<std::string>& sort_columns = {}, RowIds ids = RowIds::kNew);
  /// Copies the live rows of some of the table's files to new files, sorted as Write does. The caller adds the new
  /// files to the transaction.
  std::vector<delta::AddFile> Copy(std::vector<delta::AddFile> files,
                                   const std::vector<std::string>& sort_columns = {});
  /// Writes files of any kind and owns them, without adding them to the transaction.
  engine::WriteResult WriteFiles(const engine::Query& query, const std::vector<engine::RowCheck>& checks,
                                 const engine::WriteTarget& target);
  /// Takes ownership of a file, which is then deleted unless the transaction commits.
  void Own(storage::Place file) { files_.push_back(std::move(file)); }

  /// Commits, and then does the upkeep that is due (see write/upkeep.h). Throws kDeltaConflict if another writer came
  /// first.
  delta::SnapshotPtr Commit();
  /// Commits without the upkeep that usually follows.
  delta::SnapshotPtr CommitAlone();
  /// Hands the owned files over to whoever publishes the sealed transaction. Call it in place of Commit.
  std::vector<storage::Place> ReleaseFiles();
  /// Why the upkeep failed, if it did. The commit stands all the same.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  engine::WriteTarget DataTarget(const std::vector<std::string>& sort_columns, RowIds ids) const;
  FileLayout ChooseLayout() const;

  lake::Lake* lake_;
  engine::Engine* engine_;
  storage::Place table_;
  delta::SnapshotPtr base_;
  delta::Transaction transaction_;
  std::optional<FileLayout> layout_;
  plan::Settings settings_;
  std::vector<storage::Place> files_;
  std::vector<std::string> warnings_;
  bool is_released_ = false;
};

/// Deletes files that no log names, and the folders below the table's that this leaves empty.
void DeleteStagedFiles(const storage::Place& table, const std::vector<storage::Place>& files);

/// Sleeps before the next attempt, after `attempts` have lost to other writers. Returns false at once if there have
/// been enough.
bool PauseBeforeRetry(unsigned attempts);

/// Calls `attempt` again while it throws kDeltaConflict, up to a limit. Each call must read the lake anew.
void RetryOnConflict(const std::function<void()>& attempt);

}  // namespace mlv::write
