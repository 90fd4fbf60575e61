#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lake/fwd.h"
#include "runs/run_context.h"
#include "runs/run_progress.h"

// The files by which other processes know of a run, from its start until the ledger has it.
namespace mlv::runs {

/// An empty file whose name describes a run, so that writing it costs no wait for the disk. The run's process holds its
/// lock, so a marker whose lock is free belongs to a run that died.
class RunMarker {
 public:
  RunMarker(const lake::Lake& lake, const lake::RunResult& run);

  const storage::Place& file() const { return file_; }
  /// The files beside the marker: the run's progress, once it has lasted a while, and a request to cancel it.
  storage::Place progress_file() const;
  storage::Place cancel_file() const;

  /// Reads the run's progress. Without a progress file, the result has only what the marker's name says.
  RunProgress ReadProgress() const;
  void WriteProgress(const RunProgress& progress) const;
  const lake::RunResult& run() const { return run_; }
  void Delete() const;
  /// Like Delete, for a caller that has already deleted the progress file.
  void DeleteAfterProgress() const;

 private:
  lake::RunResult run_;
  storage::Place file_;
};

/// A run that other processes can see, since it holds the lock of its marker.
struct Registration {
  /// Creates and locks the marker. It first enters dead runs in the ledger, from the records that their commits name.
  /// Those records must not have been superseded, so register a run before committing to any view.
  Registration(const RunContext& context, lake::Lake& lake, lake::RunOrigin origin);

  /// Deletes the marker.
  void Withdraw(const lake::Lake& lake) const;

  lake::RunResult run;
  RunMarker marker;
  std::unique_ptr<storage::Lock> lock;
};

/// Takes the lock under which markers are made, tested and deleted, so that a live one is never seen unlocked.
std::unique_ptr<storage::Lock> LockMarkers(const lake::Lake& lake);
/// Lists the markers of a lake, oldest first.
std::vector<RunMarker> ListMarkers(const lake::Lake& lake);

/// Enters the runs that died in the ledger, from the records that their commits name. Requires LockMarkers.
void RecordDeadRuns(lake::Lake& lake);

}  // namespace mlv::runs
