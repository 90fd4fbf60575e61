#pragma once

#include <string>

#include "lake/record.h"
#include "write/staged_commit.h"

namespace mlv::write {

/// Stores the record, with the view's hashes filled in, and names it in a commit that is otherwise complete.
void AttachRecord(lake::Record record, StagedCommit& commit);

/// For a commit that leaves a view with the rows of an earlier record. It attaches a copy of that record in the name of
/// another run, and gives that run's `result` the record's totals.
void CarryRecordOver(lake::Record record, const std::string& run_id, lake::ViewResult& result, StagedCommit& commit);

}  // namespace mlv::write
