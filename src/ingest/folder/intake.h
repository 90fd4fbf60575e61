#pragma once

#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "ingest/folder/folder_change.h"
#include "lake/side_files.h"

namespace mlv::ingest {

/// Carries out a FolderChange: it reads the files into side files of the view (see lake/taken_rows.h). Those count only
/// once a commit's record names them, so each file is taken exactly once. Unless they are handed over, it deletes them.
class Intake {
 public:
  Intake(lake::Lake& lake, const FolderChange& change);
  ~Intake();
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;

  const lake::Taken& taken() const { return taken_; }
  /// All rows that have been taken, now or earlier.
  const plan::TablePtr& rows() const { return rows_; }
  /// How they differ from those of the last refresh. Empty if all were read again, or their columns are others.
  const std::optional<incremental::TableChange>& change() const { return change_; }
  int64_t files_read() const { return files_read_; }
  /// Whole sentences from the reader, which may show values.
  const std::vector<std::string>& notes() const { return notes_; }

  /// The commit takes charge of the new files.
  void HandOver(lake::StagedCommit& commit);

 private:
  void Take(const FolderChange& change);
  std::vector<lake::SideFile> ReadFiles(const FolderChange& change);
  /// Writes the side files anew if a DATE of the `old` columns has become a TIMESTAMP.
  void WidenDates(const Schema& old, const ReadOptions& options);
  /// Takes the rows of some paths out of the side files, and gives those rows.
  plan::TablePtr RemoveRowsOf(const std::vector<std::string>& paths);
  void MergeSmallFiles();
  void WriteList(const FolderChange& change);
  lake::SideTable table() const;
  std::vector<lake::SideFile> Write(const plan::PlanPtr& rows);
  void DeleteOwnFiles() noexcept;

  lake::Lake* lake_;
  storage::Place view_;
  lake::Taken taken_;
  plan::TablePtr rows_;
  std::optional<incremental::TableChange> change_;
  int64_t files_read_ = 0;
  std::vector<std::string> notes_;
  std::vector<storage::Place> own_files_;
};

/// After a commit: deletes the side files that only the refresh before it needed.
void DeleteOldTaken(const storage::Place& view, const std::optional<lake::Taken>& before,
                    const std::optional<lake::Taken>& after);

}  // namespace mlv::ingest
