#pragma once

#include <vector>

#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"
#include "plan/plan.h"

// The rows that a view has taken cannot always be read again, so when their columns get other types they are converted.
namespace mlv::ingest {

/// The rows in `files`, which have the columns of the change's `before`, with the columns of `wanted`. Null if the
/// files can be read so as they are. `untyped` names the old parts that hold no value. Throws kDataAtRisk if a value
/// would not survive.
plan::PlanPtr ConvertIngestedRows(lake::Lake& lake, const FolderChange& change,
                                  const std::vector<lake::StateFile>& files, const Schema& wanted,
                                  const PartPaths& untyped);

}  // namespace mlv::ingest
