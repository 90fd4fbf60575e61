#pragma once

#include <vector>

#include "ingest/folder/folder_change.h"
#include "ingest/folder/untyped.h"
#include "plan/plan.h"
#include "state/store.h"

// A view's files cannot always be read again, so ingested rows are converted when their columns get other types.
namespace mlv::ingest {

/// Returns a plan that converts the rows in `files` from the columns of `change.before` to `wanted`, or null if the
/// files can be read with those columns as they are. `untyped` names the old parts that hold no value. Throws
/// kDataAtRisk if a value would not survive.
plan::PlanPtr ConvertIngestedRows(lake::Lake& lake, const FolderChange& change, const state::Files& files,
                                  const Schema& wanted, const PartPaths& untyped);

}  // namespace mlv::ingest
