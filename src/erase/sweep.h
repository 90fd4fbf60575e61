#pragma once

#include <optional>
#include <string>
#include <vector>

#include "erase/moved_condition.h"
#include "erase/scope.h"

namespace mlv::erase {

struct Swept {
  /// How many rows each subject has lost. Empty for one that failed.
  std::vector<std::optional<int64_t>> rows;
  std::vector<std::string> unreached;
};

/// Deletes the targets' rows that meet the condition, if there is one, and refreshes the other subjects. Once no view
/// needs them, it deletes the earlier versions of all. The ledger of each lake gets a run.
Swept Sweep(const Scope& scope, const std::optional<NamedCondition>& condition);

}  // namespace mlv::erase
