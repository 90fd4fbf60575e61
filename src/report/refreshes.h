#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "lake/fwd.h"
#include "runs/ledger.h"

// The newest refreshes in the ledger, found without loading all of it.
namespace mlv::report {

struct LastRefresh {
  std::string run_id;
  lake::Status status = lake::Status::kCompleted;
  int64_t started_micros = 0;
  /// The standing totals from the most recent refresh that had them.
  std::optional<lake::StandingTotals> standing;
};

std::map<lake::ObjectName, LastRefresh> ReadLastRefreshes(lake::Lake& lake);

/// Returns a text that changes whenever a run enters the ledger. It reads only the ends of the ledger's Delta logs.
std::string LedgerRevision(lake::Lake& lake);

}  // namespace mlv::report
