#pragma once

#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/object.h"
#include "lake/record.h"
#include "write/intent_log.h"
#include "write/staged_commit.h"

// What is kept of a run so that it can be rolled back, besides the Delta logs: its steps other than commits, the views
// that it removed, and the ingested rows of the views of files that it made start afresh.
namespace mlv::write {

storage::Place UndoFile(const lake::Lake& lake, const std::string& run_id);
storage::Place FolderOfRemoved(const lake::Lake& lake, const std::string& run_id, const lake::ObjectName& view);

/// Returns the run's steps other than commits. There are none if it had only commits, or is too old.
std::vector<PublicationStep> ReadUndo(const lake::Lake& lake, const std::string& run_id);

/// A run can be undone for as long as Delta keeps the files of old versions by default.
inline constexpr int kDaysOfUndo = 7;
void DeleteOldUndo(const lake::Lake& lake, int64_t now_micros);

/// The folder that holds the undo data of all runs.
storage::Place FolderOfUndo(const lake::Lake& lake);

}  // namespace mlv::write
