#pragma once

#include <string>

#include "lake/record.h"
#include "write/publication.h"

namespace mlv::state {

/// Saves the ingested rows of a view of files that is about to lose them, so that a rollback can restore them. The copy
/// is made once the publication has committed. Call this before staging the view, so that it precedes the clean-up.
void KeepIngestedForUndo(write::Publication& publication, const lake::ObjectPtr& view);

/// Copies back the missing files of `ingested`, as far as the run has saved them. The commit takes ownership of them.
void RestoreIngested(const std::string& run_id, const lake::ObjectName& view, const lake::IngestedRows& ingested,
                     write::StagedCommit& commit);

}  // namespace mlv::state
