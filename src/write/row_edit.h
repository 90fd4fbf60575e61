#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "delta/row_set.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "write/staged_commit.h"

namespace mlv::write {

/// A set of rows of a table: the row numbers for each position in a snapshot's list of files. See engine::RowAddress.
using RowAddresses = std::map<size_t, delta::RowSet>;

/// Runs a query whose two columns are a file's position and a row's number. A repeated address counts once.
RowAddresses CollectAddresses(engine::Engine& engine, const engine::Query& query);
int64_t CountAddresses(const RowAddresses& addresses);

/// What the change data feed calls a row: deleted or inserted, or the image before or after an update.
enum class EditKind : uint8_t { kDeleteOrInsert, kUpdate };

/// Removes rows from a table or view and adds others, within one commit:
///
///     StagedCommit commit(lake, folder, snapshot);
///     RowEdit edit(commit);
///     edit.Remove(CollectAddresses(lake.engine(), addresses_query));
///     edit.Add(new_rows, checks);
///     edit.Finish();
///     commit.Commit();
///
/// Where the table allows deletion vectors it writes one for each file that loses rows. Otherwise it writes those files
/// anew. No other file is touched. If the table has the change data feed, it writes the change files too.
class RowEdit {
 public:
  /// The commit must be for a table that exists, and must change its rows in no other way and keep its columns.
  explicit RowEdit(StagedCommit& commit) : commit_(&commit) {}

  /// Returns a table of the rows at some addresses in the commit's base.
  plan::TablePtr RowsAt(const RowAddresses& addresses) const { return RowsOf(FilesAt(addresses)); }
  /// Returns the files with those rows, in which all other rows count as deleted.
  std::vector<delta::AddFile> FilesAt(const RowAddresses& addresses) const;

  /// Removes rows by their addresses in the commit's base. Each must be a live row, and none may be removed twice.
  void Remove(const RowAddresses& addresses, EditKind kind = EditKind::kDeleteOrInsert);
  /// Writes new rows, as StagedCommit::Write does. The query runs once, before this returns.
  engine::WriteResult Add(const engine::Query& rows, const std::vector<engine::RowCheck>& checks = {},
                          EditKind kind = EditKind::kDeleteOrInsert, RowIds ids = RowIds::kNew);

  /// Writes the deletion vectors or rewritten files, and the change files. Call it once, before the commit.
  void Finish();

 private:
  delta::Log log() const;
  plan::TablePtr RowsOf(std::vector<delta::AddFile> files) const;
  /// Stages the removals. Returns whether any file that loses rows keeps others.
  bool RemoveRows();
  /// Replaces the files by copies that have only the kept rows.
  void Rewrite(const std::vector<delta::AddFile>& files, const std::vector<delta::RowSet>& kept_rows,
               const std::vector<delta::RowSet>& removed_rows);
  void WriteChangeFiles();

  StagedCommit* commit_;
  std::map<EditKind, RowAddresses> removed_;
  std::map<EditKind, std::vector<delta::AddFile>> added_;
};

}  // namespace mlv::write
