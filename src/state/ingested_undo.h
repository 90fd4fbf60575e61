#pragma once

#include <string>

#include "lake/record.h"
#include "write/publication.h"

namespace mlv::state {

/// For a view of files that is about to lose its copy of their rows: once the publication is through, this sets that
/// copy aside for a rollback. Call it before staging the view, so that it comes ahead of the view's clean-up.
void KeepIngestedForUndo(write::Publication& publication, const lake::ObjectPtr& view);

/// Copies back what is missing of `ingested`, as far as the run has set it aside. The commit takes charge of the files.
void RestoreIngested(const std::string& run_id, const lake::ObjectName& view, const lake::IngestedRows& ingested,
                     write::StagedCommit& commit);

}  // namespace mlv::state
