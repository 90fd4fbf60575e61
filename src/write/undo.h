#pragma once

#include <string>
#include <vector>

#include "lake/lake.h"
#include "lake/object.h"
#include "lake/record.h"
#include "write/intent_log.h"
#include "write/staged_commit.h"

// What is kept of a run so that it can be rolled back, besides the Delta logs: the steps that are not commits, the
// views that it removed, and what the views of files that it made start afresh had taken.
namespace mlv::write {

storage::Place UndoFile(const lake::Lake& lake, const std::string& run_id);
storage::Place FolderOfRemoved(const lake::Lake& lake, const std::string& run_id, const lake::ObjectName& view);

/// None for a run that had only commits, or is too old.
std::vector<PublicationStep> ReadUndo(const lake::Lake& lake, const std::string& run_id);

/// A run can be undone for as long as Delta keeps the files of old versions by default.
inline constexpr int kDaysOfUndo = 7;
void DeleteOldUndo(const lake::Lake& lake, int64_t now_micros);

/// The folder that holds them all.
storage::Place FolderOfUndo(const lake::Lake& lake);

}  // namespace mlv::write
