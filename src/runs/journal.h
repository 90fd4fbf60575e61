#pragma once

#include "lake/fwd.h"
#include "lake/run.h"

// A target lag of a second makes a run each second, and two commits to the ledger for each would cost more than the
// run. So such a run is first written to a file of its own, which outlasts a crash, and those files enter the ledger in
// batches.
namespace mlv::runs {

/// Whether a target lag started the run, and it completed. Such runs go through the journal.
inline bool IsRoutine(const lake::RunResult& run) {
  return run.origin.trigger == lake::RunTrigger::kLag && run.status == lake::Status::kCompleted;
}

void AddToJournal(const lake::Lake& lake, const lake::RunResult& run);
bool IsInJournal(const lake::Lake& lake, const lake::RunResult& run);

/// Moves the journal's runs to the ledger. Any process may do it, and each run is entered once.
void FlushJournal(lake::Lake& lake);

}  // namespace mlv::runs
