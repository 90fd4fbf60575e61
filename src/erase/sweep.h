#pragma once

#include <optional>
#include <string>
#include <vector>

#include "erase/moved_condition.h"
#include "erase/scope.h"

namespace mlv::erase {

struct SweepResult {
  /// How many rows each subject of the scope has lost, or nothing for a subject that failed.
  std::vector<std::optional<int64_t>> rows;
  std::vector<std::string> unreached;
};

/// Deletes the targets' rows that meet the condition, if there is one, and refreshes the other subjects. It then
/// deletes the earlier versions of every subject, unless a view that failed still needs them. Each lake's ledger gets a
/// run.
SweepResult Sweep(const Scope& scope, const std::optional<NamedCondition>& condition);

}  // namespace mlv::erase
