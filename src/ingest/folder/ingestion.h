#pragma once

#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "ingest/folder/file_columns.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"
#include "state/store.h"

namespace mlv::ingest {

/// Carries out a FolderChange: it reads the files into side files of the view (see state/ingested_rows.h). Those count
/// only once a commit's record names them, so each file is taken exactly once. Unless they are handed over, it deletes
/// them.
class Ingestion {
 public:
  Ingestion(lake::Lake& lake, const FolderChange& change);

  const lake::IngestedRows& ingested() const { return manifest_.ingested; }
  /// All rows that have been taken, now or earlier.
  const plan::TablePtr& rows() const { return rows_; }
  /// How they differ from those of the last refresh. Empty if all were read again, or their columns are others.
  const std::optional<incremental::TableChange>& change() const { return change_; }
  /// For a stream: the rows that no earlier refresh has taken. `change` is the one that was carried out.
  plan::PlanPtr RowsOfStream(const FolderChange& change) const;
  int64_t files_read() const { return files_read_; }
  /// Whole sentences from the reader, which may show values.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Whole sentences about the columns that files lack.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<PossibleRename>& possible_renames() const { return possible_renames_; }
  /// The earlier columns that were text only for want of a value, or for one that was cut short.
  const Schema& provisional_columns() const { return provisional_columns_; }

  /// The commit takes charge of the new files.
  void HandOver(write::StagedCommit& commit) { own_files_.HandOver(commit); }

 private:
  /// Brings the earlier rows to the columns of the files, and gives the side files with the new rows.
  std::vector<lake::StateFile> ReadFiles(const FolderChange& change);
  void CompareColumns(const FolderChange& change, std::vector<ColumnsOfFile> files,
                      const std::vector<lake::StateFile>& added);
  void NoteTypes(const FolderChange& change, const PartPaths& untyped_before,
                 const std::vector<lake::StateFile>& added);
  /// Takes the rows of some paths out of the side files, and gives those rows if an increment may need them.
  plan::TablePtr RemoveRowsOf(const FolderChange& change);
  void WriteList(const FolderChange& change);
  state::Store table() const;
  std::vector<lake::StateFile> Write(const plan::PlanPtr& rows);

  lake::Lake* lake_;
  storage::Place folder_;
  state::NewFiles own_files_;
  state::Manifest manifest_;
  /// Whether the files that are read have given some column its type.
  bool sets_types_ = false;
  plan::TablePtr rows_;
  /// The side files with the rows of the files that were read now.
  std::vector<lake::StateFile> added_;
  std::optional<incremental::TableChange> change_;
  int64_t files_read_ = 0;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  std::vector<PossibleRename> possible_renames_;
  Schema provisional_columns_;
};

}  // namespace mlv::ingest
