#pragma once

#include <string>
#include <vector>

#include "refresh/compute.h"

// The last step of a refresh.
namespace mlv::refresh {

struct Committed {
  /// The view as it is after the commit.
  lake::ObjectPtr view;
  std::vector<std::string> warnings;
};

/// Stores the refresh's record, hands the staged rows to the committer as one Delta commit that names that record, and
/// cleans up after the last refresh. Throws kDeltaConflict if another writer came first.
///
/// `record` comes with what the earlier steps have found: the result, the rejected rows and how long the rows hold.
Committed Commit(const RefreshPlan& plan, const StagedRows& rows, lake::Record record, write::Committer& committer);

}  // namespace mlv::refresh
