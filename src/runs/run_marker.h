#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lake/lake.h"
#include "runs/run_context.h"
#include "runs/run_progress.h"

// The files by which other processes know of a run, from its start until the ledger has it.
namespace mlv::runs {

/// An empty file whose name says all, so that writing it costs no wait for the disk. The run's process holds its lock,
/// so a marker whose lock is free is that of a run which died.
class RunMarker {
 public:
  RunMarker(const lake::Lake& lake, const lake::RunResult& run);

  const storage::Place& file() const { return file_; }
  /// Beside it: what the run has done, once it has lasted a while, and a request to cancel it.
  storage::Place progress_file() const;
  storage::Place cancel_file() const;

  /// If the run has no progress file, this gives what the marker's name says.
  RunProgress ReadProgress() const;
  void WriteProgress(const RunProgress& progress) const;
  const lake::RunResult& run() const { return run_; }
  void Delete() const;
  /// The same, once the progress file is gone.
  void DeleteAfterProgress() const;

 private:
  lake::RunResult run_;
  storage::Place file_;
};

/// A run that other processes can see, since it holds the lock of its marker.
struct Registration {
  /// Also enters the runs that died in the ledger, from the records that their commits name. Those must not have been
  /// superseded, so register a run before committing to any view.
  Registration(const RunContext& context, lake::Lake& lake, lake::RunOrigin origin);

  /// Deletes the marker.
  void Withdraw(const lake::Lake& lake) const;

  lake::RunResult run;
  RunMarker marker;
  std::unique_ptr<storage::Lock> lock;
};

/// Hold it while a marker is made, judged or deleted, so that none is ever seen without its lock by mistake.
std::unique_ptr<storage::Lock> LockMarkers(const lake::Lake& lake);
/// Oldest first.
std::vector<RunMarker> ListMarkers(const lake::Lake& lake);

/// Enters the runs that died in the ledger, from the records that their commits name. Requires LockMarkers.
void EnterDeadRuns(lake::Lake& lake);

}  // namespace mlv::runs
