#pragma once

#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "ingest/folder/file_columns.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"
#include "state/store.h"

namespace mlv::ingest {

/// Carries out a FolderChange by reading the files into side files of the view (see state/ingested_rows.h). Those count
/// only once a commit's record names them, so each file is ingested exactly once. They are deleted unless HandOver is
/// called.
class Ingestion {
 public:
  Ingestion(lake::Lake& lake, const FolderChange& change);

  const lake::IngestedRows& ingested() const { return manifest_.ingested; }
  /// All rows that have been ingested, now or earlier.
  const plan::TablePtr& rows() const { return rows_; }
  /// How the rows differ from those of the last refresh. Empty if all were read again, or the columns have changed.
  const std::optional<incremental::TableChange>& change() const { return change_; }
  /// Returns the rows that no earlier refresh has ingested, for a stream. `change` is the one that was carried out.
  plan::PlanPtr RowsOfStream(const FolderChange& change) const;
  /// Whether a type that earlier files gave has cost the new rows a value, which reading all files together would keep.
  bool NeedsNewTypes(const FolderChange& change) const;
  /// The reader's notes, as whole sentences. They may show values of rows.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Warnings about the columns that files lack, as whole sentences.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<PossibleRename>& possible_renames() const { return possible_renames_; }
  /// The earlier columns whose types are inferred again, such as one that was STRING only because it had no values.
  const Schema& provisional_columns() const { return provisional_columns_; }

  /// Gives the commit ownership of the new side files.
  void HandOver(write::StagedCommit& commit) { own_files_.HandOver(commit); }

 private:
  /// Converts the earlier rows to the columns of the files, and writes the new rows to `added_`.
  void ReadFiles(const FolderChange& change);
  void CompareColumns(const FolderChange& change, std::vector<ColumnsOfFile> files);
  void NoteTypes(const FolderChange& change, const PartPaths& untyped_before);
  /// Rewrites the side files without the rows of `change.files.to_remove`. Returns those rows if an increment may need
  /// them.
  plan::TablePtr RemoveRowsOf(const FolderChange& change);
  void WriteList(const FolderChange& change);
  state::Store table() const;
  state::Files Write(const plan::PlanPtr& rows);

  lake::Lake* lake_;
  storage::Place folder_;
  state::NewFiles own_files_;
  state::Manifest manifest_;
  /// Whether the files that are read have given some column its type.
  bool sets_types_ = false;
  plan::TablePtr rows_;
  /// The side files with the rows of the files that were read now.
  state::Files added_;
  std::optional<incremental::TableChange> change_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  std::vector<PossibleRename> possible_renames_;
  Schema provisional_columns_;
};

}  // namespace mlv::ingest
