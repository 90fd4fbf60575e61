#include "write/undo.h"

#include "base/calendar.h"
#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::write {

storage::Place FolderOfUndo(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("undo"); }

storage::Place UndoFile(const lake::Lake& lake, const std::string& run_id) {
  return FolderOfUndo(lake).Child(lake::FoldNamePart(run_id)).Child("steps.json");
}

storage::Place FolderOfRemoved(const lake::Lake& lake, const std::string& run_id, const lake::ObjectName& view) {
  return UndoFile(lake, run_id).Parent().Child("removed").Child(view.schema).Child(view.name);
}

std::vector<PublicationStep> ReadUndo(const lake::Lake& lake, const std::string& run_id) {
  const storage::Place file = UndoFile(lake, run_id);
  const std::optional<std::string> bytes = file.Read();
  return bytes ? DecodeSteps(*bytes, file.path()) : std::vector<PublicationStep>();
}

void DeleteOldUndo(const lake::Lake& lake, int64_t now_micros) {
  for (const storage::Entry& entry : FolderOfUndo(lake).List()) {
    const storage::Place folder = FolderOfUndo(lake).Child(entry.name);
    // In a cloud, only files have a time.
    const std::optional<storage::FileStatus> status = (folder.IsLocal() ? folder : UndoFile(lake, entry.name)).Stat();
    if (status && status->modified_micros < now_micros - (kDaysOfUndo * kMicrosPerDay)) folder.DeleteFolder();
  }
}

}  // namespace mlv::write
