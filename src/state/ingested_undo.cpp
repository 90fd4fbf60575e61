#include "state/ingested_undo.h"

#include <set>

#include "state/ingested_rows.h"
#include "write/undo.h"

namespace mlv::state {
namespace {

storage::Place FolderOfSavedIngested(const lake::Lake& lake, const std::string& run_id, const lake::ObjectName& view) {
  return write::UndoFile(lake, run_id).Parent().Child("taken").Child(view.schema).Child(view.name);
}

/// Copies the files that `to` lacks, and returns the copies. Each is read whole, since ingested rows are in small
/// files.
std::vector<storage::Place> CopyMissing(const lake::IngestedRows& ingested, const storage::Place& from,
                                        const storage::Place& to) {
  std::set<std::string> names = NamesOf(ingested.files);
  names.insert(ingested.list);
  std::vector<storage::Place> copies;
  for (const std::string& name : names) {
    if (to.Child(name).Exists()) continue;
    if (const std::optional<std::string> bytes = from.Child(name).Read())
      copies.emplace_back(to.Child(name)).Replace(*bytes);
  }
  return copies;
}

}  // namespace

void KeepIngestedForUndo(write::Publication& publication, const lake::ObjectPtr& view) {
  if (!view || !view->definition || !view->definition->files) return;
  publication.Then([&publication, view] {
    const std::optional<lake::Record> record = lake::ReadRecord(*view->RequireSnapshot());
    const storage::Place saved = FolderOfSavedIngested(publication.lake(), publication.run_id(), view->name);
    if (record && record->ingested.contains(""))
      CopyMissing(record->ingested.at(""), FolderOfIngested(view->place), saved);
    return std::vector<std::string>();
  });
}

void RestoreIngested(const std::string& run_id, const lake::ObjectName& view, const lake::IngestedRows& ingested,
                     write::StagedCommit& commit) {
  const storage::Place saved = FolderOfSavedIngested(commit.lake(), run_id, view);
  for (const storage::Place& file : CopyMissing(ingested, saved, FolderOfIngested(commit.folder()))) commit.Own(file);
}

}  // namespace mlv::state
