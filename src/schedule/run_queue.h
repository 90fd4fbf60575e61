#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lake/run.h"
#include "pipeline/run_request.h"

namespace mlv::schedule {

/// A run that has been submitted and has not ended.
struct QueuedRun {
  std::string run_id;
  pipeline::RunRequest request;
  /// The run's views and tasks, sorted.
  std::vector<lake::ObjectName> steps;
  int64_t queued_micros = 0;
  /// Whether the run's process has been started. The run appears in runs::ReadLiveRuns a moment later.
  bool has_started = false;
};

/// A run under way. The destructor ends it at once.
class RunningRun {
 public:
  virtual ~RunningRun() = default;
  /// Returns the result once the run has ended and is in the ledger, and nothing before that.
  virtual std::optional<lake::RunResult> Poll() = 0;
  virtual void Cancel() = 0;
};

/// Starts the runs of a RunQueue. ProcessLauncher is the real one, and tests have a fake.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual std::unique_ptr<RunningRun> Start(const QueuedRun& run) = 0;
  /// Records a run that will not start as failed or cancelled in the ledger.
  virtual lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) = 0;
};

struct EndedRun {
  QueuedRun run;
  lake::RunResult result;
};

/// Orders the runs of a server. Runs that share a step go one after another, and others run side by side. A request
/// that a waiting run covers is merged into that run, so repeated requests do not grow the queue. Only one thread may
/// call Advance, and any thread may call the other methods.
class RunQueue {
 public:
  /// A run that fails with a transient error is retried after `retry_delay_micros`, and then after 4 and 16 times that.
  RunQueue(Launcher& launcher, int64_t retry_delay_micros) : launcher_(launcher), retry_delay_(retry_delay_micros) {}

  /// Returns the id of the run that will serve the request. If `fault` is given, the run fails with it and never
  /// starts.
  std::string Submit(pipeline::RunRequest request, std::vector<lake::ObjectName> steps, int64_t now_micros,
                     std::optional<Error> fault = {});
  /// Cancels a run. Returns false if the queue has no such run.
  bool Cancel(const std::string& run_id);
  /// Cancels all runs, and retries none.
  void Close();

  /// Starts the runs that can start, and returns the runs that have ended.
  std::vector<EndedRun> Advance(int64_t now_micros);

  std::vector<QueuedRun> List() const;
  bool Has(const std::string& run_id) const;

 private:
  struct Entry {
    QueuedRun run;
    /// How many runs have tried these steps before.
    int attempts = 0;
    int64_t not_before_micros = 0;
    std::optional<Error> fault;
    bool is_cancelled = false;
    /// Only Advance uses the next two members, so they need no lock.
    std::unique_ptr<RunningRun> running;
    int64_t started_micros = 0;
  };

  std::optional<lake::RunResult> Step(Entry& entry, int64_t now_micros);
  bool TryStart(Entry& entry, int64_t now_micros);
  void Retire(const Entry& entry, const lake::RunResult& result, int64_t now_micros);

  Launcher& launcher_;
  int64_t retry_delay_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  bool is_closed_ = false;
};

/// Returns whether the step failed, and would fail again unless something changes.
bool HasLastingFailure(const lake::ViewResult& step);

/// Returns selectors that pick exactly these steps.
std::vector<std::string> SelectorsOf(const std::vector<lake::ObjectName>& steps);

}  // namespace mlv::schedule
