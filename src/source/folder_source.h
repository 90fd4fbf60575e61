#pragma once

#include "ingest/folder/ingestion.h"
#include "source/source.h"

namespace mlv::source {

/// The result of reading a folder, whose columns are known only then.
struct Fetched {
  /// The ingested rows, over which the view's query must be bound.
  plan::TablePtr rows;
  /// The earlier columns whose type may change without counting as a loss, such as one that was STRING only because it
  /// had no values.
  Schema provisional_columns;
  /// Says how the columns have changed, if that keeps an increment from following the change.
  std::optional<std::string> column_changes;
  int64_t files_read = 0;
};

/// One folder that a view reads, made from how its files differ from those that the view has ingested. Its position is
/// the list of ingested files.
class FolderSource final : public Source {
 public:
  /// `view` has the definition and the properties that the refresh is for.
  FolderSource(lake::Lake& lake, lake::ObjectPtr view, ingest::FolderChange files);

  const Change& change() const override { return change_; }
  const std::string& slot() const { return folder_.settings.slot; }

  /// Reads the new files into the view's side state. Returns nothing if the query can run as it is bound.
  std::optional<Fetched> Fetch();
  /// Returns the rows that Fetch has found to be new to a stream, or null if it read nothing.
  plan::PlanPtr RowsOfStream() const { return ingestion_ ? ingestion_->RowsOfStream(folder_) : nullptr; }

  plan::TablePtr rows() const override { return ingestion_ ? ingestion_->rows() : nullptr; }
  std::optional<incremental::TableChange> RowChange() const override {
    return ingestion_ ? ingestion_->change() : std::nullopt;
  }
  void RecordPosition(lake::Record& record, write::StagedCommit& commit) override;
  write::Warnings Finish(write::Committer& committer) override;

 private:
  const ingest::Ingestion& Ingest();

  lake::Lake& lake_;
  lake::ObjectPtr view_;
  ingest::FolderChange folder_;
  Change change_;
  /// Set once the source has been fetched, unless there was nothing to read.
  std::optional<ingest::Ingestion> ingestion_;
};

}  // namespace mlv::source
