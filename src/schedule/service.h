#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "lake/run.h"
#include "schedule/run_queue.h"
#include "schedule/schedule.h"

namespace mlv::schedule {

/// Writes a line to the log: an event such as "run_started", and its details.
using Log = std::function<void(std::string_view event, const std::map<std::string, std::string>& details)>;

struct ServiceOptions {
  /// The arguments that start `mlv` on this lake, up to its command. Runs are executed by worker processes, so that no
  /// query can take the service down or make it grow.
  std::vector<std::string> program;
  /// How often the sources are polled.
  std::chrono::milliseconds poll{2000};
  /// The pause before the first retry. Each later pause is four times the one before.
  std::chrono::milliseconds retry_delay{30'000};
  /// The console's address without a token, for the links in alerts.
  std::string console_url;
  /// Both callbacks are required, and are called on the service's threads.
  Log log;
  std::function<void(const lake::RunResult&)> run_finished;
};

struct ScheduleStatus {
  Schedule schedule;
  std::optional<int64_t> next_micros;
  /// The id of the schedule's last run that has ended, or "" if none has.
  std::string last_run_id;
  std::optional<lake::Status> last_status;
  std::optional<int64_t> last_micros;
};

/// Returns the status of every schedule. It reads only the lake, so it needs no running Service.
std::vector<ScheduleStatus> ReadScheduleStatus(const lake::Lake& lake, int64_t now_micros);

/// Fires a lake's schedules, and executes their runs and submitted ones, on threads of its own. If several services
/// share a lake, one fires the schedules and the others stand by to take over. Safe to share between threads.
class Service {
 public:
  Service(const lake::LakeOptions& lake, ServiceOptions options);
  /// Cancels the service's runs and waits for them. A schedule whose run is cut short is due again at the next start.
  ~Service();
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  /// Queues a run and returns its id, or the id of a waiting run into which it was merged. Throws kSelectedNotFound.
  std::string Submit(const pipeline::RunRequest& request);
  /// Cancels a waiting or running run of any process, which then ends in the ledger. Returns false if there is no such
  /// run.
  bool Cancel(const std::string& run_id);
  /// Returns the runs that wait or run, oldest first. A run leaves this list only once the ledger has it.
  std::vector<QueuedRun> Queue() const;

  /// Makes the service poll the lake now, for example after a schedule was changed.
  void Wake();
  bool fires_schedules() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Returns the request that retries the run whose id starts with `run_id`. It selects the steps that failed, were
/// skipped or were cancelled, and the stale views upstream of them. It is a full refresh if that run was. Throws
/// kRunNotFound, or kSelectedNotFound if there is nothing to retry.
pipeline::RunRequest RetryOf(lake::Lake& lake, std::string_view run_id);

}  // namespace mlv::schedule
