#include "source/folder_source.h"

#include <fmt/format.h>

#include "base/append.h"
#include "ingest/folder/bad_files.h"
#include "source/renamed_columns.h"
#include "state/clean_up.h"
#include "view/column_changes.h"

namespace mlv::source {
namespace {

Effect EffectOf(const ingest::FolderChange& files) {
  // A stream passes on only its new rows, whatever else is read again.
  if (files.settings.flow) return files.empty() ? Effect::kNone : Effect::kIncrement;
  if (files.HasNewOptions()) return Effect::kNewOptions;
  if (files.rereads) return Effect::kRebuild;
  return files.empty() ? Effect::kNone : Effect::kIncrement;
}

/// Deletes superseded ingested rows that were recovered without a record. The usual clean-up follows the view's last
/// record and so misses them, and leaving them would make the next recovery ambiguous.
write::Warnings DeleteRecovered(const ingest::FolderChange& files, const lake::IngestedRows& successor) {
  if (!files.repairs || !files.before) return {};
  try {
    state::CleanUpIngested(files.folder, files.before->ingested, successor);
    return {};
  } catch (const Error& error) {
    return {fmt::format("an earlier copy of {} could not be deleted: {}", files.settings.location, error.what())};
  }
}

}  // namespace

FolderSource::FolderSource(lake::Lake& lake, lake::ObjectPtr view, ingest::FolderChange files)
    : lake_(lake),
      view_(std::move(view)),
      folder_(std::move(files)),
      change_{.name = lake::ObjectName{.name = folder_.settings.location},
              .effect = EffectOf(folder_),
              .description = folder_.description} {}

const ingest::Ingestion& FolderSource::Ingest() try {
  return ingestion_.emplace(lake_, folder_);
} catch (const Error& error) {
  std::optional<ingest::FolderChange> rest = ingest::SetAsideBadFiles(lake_, error, folder_);
  if (!rest) throw;
  folder_ = std::move(*rest);
  return ingestion_.emplace(lake_, folder_);
}

std::optional<Fetched> FolderSource::Fetch() {
  if (folder_.empty() || ingestion_) return std::nullopt;
  if (Ingest().NeedsNewTypes(folder_)) {
    folder_ = ingest::PlanRereading(lake_, folder_);
    Ingest();
  }
  const ingest::Ingestion& ingestion = ingestion_.value();
  // A view that has lost its bookkeeping has no earlier columns to compare the files with.
  if (folder_.before || !view_->snapshot)
    RefuseRenamedColumns(lake_, view_->name, view_->RequireDefinition(), folder_, ingestion);
  Fetched fetched{.rows = ingestion.rows(),
                  .provisional_columns = ingestion.provisional_columns(),
                  .files_read = std::ssize(folder_.files.to_take)};
  if (!ingestion.change() && folder_.before && !folder_.settings.flow)
    fetched.column_changes = view::DescribeColumnChanges(folder_.before->ingested.schema, ingestion.ingested().schema);
  return fetched;
}

void FolderSource::RecordPosition(lake::Record& record, write::StagedCommit& commit) {
  if (!ingestion_) return;
  record.ingested[slot()] = ingestion_->ingested();
  ingestion_->HandOver(commit);
}

write::Warnings FolderSource::Finish(write::Committer& committer) {
  const auto ingested = ingestion_ ? std::optional(ingestion_->ingested()) : std::nullopt;
  write::Warnings warnings = committer.Then([files = folder_, ingested] {
    files.hashes->Save();
    if (!ingested) ingest::AmendManifest(files);
    return ingested ? DeleteRecovered(files, *ingested) : write::Warnings();
  });
  std::vector<std::string> notes = Concatenate(folder_.files.warnings, ingest::DescribeBadFiles(folder_));
  if (ingestion_) Append(notes, ingestion_->warnings());
  if (ingestion_ && !lake::IsMarkedSensitive(view_->properties)) Append(notes, ingestion_->notes());
  for (const std::string& note : notes) warnings.push_back(fmt::format("{}: {}", view_->name.ToString(), note));
  return warnings;
}

}  // namespace mlv::source
