#pragma once

#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"
#include "plan/plan.h"

// The rows that a view has taken cannot always be read again, so when their columns get other types they are converted.
namespace mlv::ingest {

/// The names of the STRING columns that the statement does not declare.
std::vector<std::string> InferredText(const Schema& taken, const FolderSettings& settings);

/// Those of the named columns that hold no value.
std::vector<std::string> FindUntyped(lake::Lake& lake, const plan::TablePtr& rows, std::vector<std::string> columns);

/// The rows in `files`, which have the columns of the change's `before`, with the columns of `wanted`. Null if the files
/// can be read so as they are. `untyped` names the old columns that hold no value. Throws kDataAtRisk if a value would
/// not survive.
plan::PlanPtr ConvertTakenRows(lake::Lake& lake, const FolderChange& change, const std::vector<lake::SideFile>& files,
                               const Schema& wanted, const std::vector<std::string>& untyped);

}  // namespace mlv::ingest
