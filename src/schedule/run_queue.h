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

/// A run that was asked for, and has not ended.
struct QueuedRun {
  std::string run_id;
  pipeline::RunRequest request;
  /// Its views and tasks, sorted.
  std::vector<lake::ObjectName> steps;
  int64_t queued_micros = 0;
  /// Whether its process has been started. It is among runs::ReadLiveRuns a moment later.
  bool has_started = false;
};

/// A run under way. The destructor ends it at once.
class RunningRun {
 public:
  virtual ~RunningRun() = default;
  /// Empty until the run has ended and is in the ledger.
  virtual std::optional<lake::RunResult> Poll() = 0;
  virtual void Cancel() = 0;
};

class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual std::unique_ptr<RunningRun> Start(const QueuedRun& run) = 0;
  /// Enters a run that will not start in the ledger.
  virtual lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) = 0;
};

struct EndedRun {
  QueuedRun run;
  lake::RunResult result;
};

/// Runs that share a step take turns, and others run side by side. A request that a waiting run covers is merged into
/// it, so the queue cannot grow with the requests. One thread calls Advance, and any may call the rest.
class RunQueue {
 public:
  /// A run that fails for a passing reason is retried after `retry_delay_micros`, and after 4 and 16 times that.
  RunQueue(Launcher& launcher, int64_t retry_delay_micros) : launcher_(launcher), retry_delay_(retry_delay_micros) {}

  /// Gives the id of the run that will serve the request. With a `fault`, that run fails with it.
  std::string Submit(pipeline::RunRequest request, std::vector<lake::ObjectName> steps, int64_t now_micros,
                     std::optional<Error> fault = {});
  /// False if there is no such run.
  bool Cancel(const std::string& run_id);
  /// Cancels all runs, and retries none.
  void Close();

  /// Starts what can start, and gives the runs that have ended.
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
    /// Only Advance uses these, and it needs no lock for them.
    std::unique_ptr<RunningRun> running;
    int64_t started_micros = 0;
  };

  std::optional<lake::RunResult> Step(Entry& entry, int64_t now_micros);
  bool TakeTurn(Entry& entry, int64_t now_micros);
  void Retire(const Entry& entry, const lake::RunResult& result, int64_t now_micros);

  Launcher& launcher_;
  int64_t retry_delay_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  bool is_closed_ = false;
};

/// Whether the same refresh may well succeed later, with nothing changed.
bool IsTransient(const Error& error);

/// Selectors for exactly these steps.
std::vector<std::string> SelectorsOf(const std::vector<lake::ObjectName>& steps);

}  // namespace mlv::schedule
