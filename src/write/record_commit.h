#pragma once

#include <string>

#include "lake/record.h"
#include "write/staged_commit.h"

namespace mlv::write {

/// Stores the record, with the view's hashes filled in, and makes the commit name it. The commit must be complete
/// otherwise.
void AttachRecord(lake::Record record, StagedCommit& commit);

/// Attaches a copy of an earlier record to a commit that leaves the view with that record's rows. The copy names the
/// run `run_id`, and `result` gets the record's rules and totals.
void CarryRecordOver(lake::Record record, const std::string& run_id, lake::ViewResult& result, StagedCommit& commit);

}  // namespace mlv::write
