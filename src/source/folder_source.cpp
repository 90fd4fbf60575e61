#include "source/folder_source.h"

#include <fmt/format.h>

#include "base/append.h"
#include "ingest/folder/ingestion.h"
#include "source/renamed_columns.h"
#include "state/clean_up.h"
#include "view/column_changes.h"

namespace mlv::source {
namespace {

Effect EffectOf(const ingest::FolderChange& files) {
  if (files.has_new_options) return Effect::kNewOptions;
  if (files.rereads) return Effect::kRebuild;
  return files.empty() ? Effect::kNone : Effect::kIncrement;
}

/// The usual clean-up goes by the view's last record, so it misses a copy that was recovered without one. Left there,
/// that copy would put the next recovery in doubt.
write::Warnings DeleteRecovered(const ingest::FolderChange& files, const lake::IngestedRows& successor) {
  if (!files.repairs || !files.before) return {};
  try {
    state::CleanUpIngested(files.view, files.before->ingested, successor);
    return {};
  } catch (const Error& error) {
    return {fmt::format("an earlier copy of {} could not be deleted: {}", files.settings.location, error.what())};
  }
}

class FolderSource final : public Source {
 public:
  FolderSource(lake::Lake& lake, lake::ObjectPtr view, ingest::FolderChange files)
      : lake_(lake),
        view_(std::move(view)),
        files_(std::move(files)),
        change_{.name = lake::ObjectName{.name = files_.settings.location},
                .effect = EffectOf(files_),
                .description = files_.description} {}

  const Change& change() const override { return change_; }

  std::optional<Fetched> Fetch() override {
    if (files_.empty() || ingestion_) return std::nullopt;
    const ingest::Ingestion& ingestion = ingestion_.emplace(lake_, files_);
    // A view that has lost its bookkeeping has no earlier columns to compare the files with.
    if (files_.before || !view_->snapshot)
      RefuseRenamedColumns(lake_, view_->name, view_->RequireDefinition(), files_, ingestion);
    Fetched fetched{.rows = ingestion.rows(),
                    .provisional_columns = ingestion.provisional_columns(),
                    .files_read = ingestion.files_read()};
    if (!ingestion.change() && files_.before)
      fetched.column_changes = view::DescribeColumnChanges(files_.before->ingested.schema, ingestion.ingested().schema);
    return fetched;
  }

  plan::TablePtr rows() const override { return ingestion_ ? ingestion_->rows() : nullptr; }

  std::optional<incremental::TableChange> RowChange() const override {
    return ingestion_ ? ingestion_->change() : std::nullopt;
  }

  void RecordPosition(lake::Record& record, write::StagedCommit& commit) override {
    if (!ingestion_) return;
    record.ingested = ingestion_->ingested();
    ingestion_->HandOver(commit);
  }

  write::Warnings Finish(write::Committer& committer) override {
    const auto ingested = ingestion_ ? std::optional(ingestion_->ingested()) : std::nullopt;
    write::Warnings warnings = committer.Then([files = files_, ingested] {
      files.hashes->Save();
      if (!ingested) ingest::AmendManifest(files);
      return ingested ? DeleteRecovered(files, *ingested) : write::Warnings();
    });
    std::vector<std::string> notes = files_.warnings;
    if (ingestion_) Append(notes, ingestion_->warnings());
    if (ingestion_ && !lake::IsMarkedSensitive(view_->properties)) Append(notes, ingestion_->notes());
    for (const std::string& note : notes) warnings.push_back(fmt::format("{}: {}", view_->name.ToString(), note));
    return warnings;
  }

 private:
  lake::Lake& lake_;
  lake::ObjectPtr view_;
  ingest::FolderChange files_;
  Change change_;
  /// Set once the source has been fetched, unless there was nothing to read.
  std::optional<ingest::Ingestion> ingestion_;
};

}  // namespace

SourcePtr MakeFolderSource(lake::Lake& lake, lake::ObjectPtr view, ingest::FolderChange files) {
  return std::make_shared<FolderSource>(lake, std::move(view), std::move(files));
}

}  // namespace mlv::source
