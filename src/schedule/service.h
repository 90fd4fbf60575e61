#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/run.h"
#include "schedule/run_queue.h"
#include "schedule/schedule.h"

namespace mlv::schedule {

/// A line for the log: an event such as "run_started", and its details.
using Log = std::function<void(std::string_view event, const std::map<std::string, std::string>& details)>;

struct ServiceOptions {
  /// How to start `mlv` on this lake: the program and the options before its command. Runs are done by workers,
  /// so that no query can take the service down or make it grow.
  std::vector<std::string> program;
  /// How often sources are looked at.
  std::chrono::milliseconds poll{2000};
  /// The pause before the first retry. Each later one is four times the last.
  std::chrono::milliseconds retry_delay{30'000};
  /// Where the console is, without a token, for the links in alerts.
  std::string console_url;
  /// Both are called on the service's threads.
  Log log;
  std::function<void(const lake::RunResult&)> run_finished;
};

struct ScheduleStatus {
  Schedule schedule;
  std::optional<int64_t> next_micros;
  /// The schedule's last run that ended. Empty if none has.
  std::string last_run_id;
  std::optional<lake::Status> last_status;
  std::optional<int64_t> last_micros;
};

/// Any process may call this.
std::vector<ScheduleStatus> ReadScheduleStatus(const lake::Lake& lake, int64_t now_micros);

/// Fires a lake's schedules, and carries out the runs that they and others ask for, on threads of its own. Safe to
/// share between threads. Of several services on one lake, one fires schedules and the others stand by to take over.
class Service {
 public:
  Service(const lake::LakeOptions& lake, ServiceOptions options);
  /// Cancels its runs and waits for them. A schedule whose run was cut short so is due again at the next start.
  ~Service();
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  /// Gives the run's id, which is that of a waiting run if the request was merged into one. Throws kSelectedNotFound.
  std::string Submit(const pipeline::RunRequest& request);
  /// Cancels a waiting or running run, of any process. False if there is none of that id. Either kind ends in the
  /// ledger.
  bool Cancel(const std::string& run_id);
  /// Oldest first. A run leaves this list only once the ledger has it.
  std::vector<QueuedRun> Queue() const;

  /// Looks at the schedules now, as after one was changed.
  void Wake();
  bool fires_schedules() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What failed, or was skipped or cancelled, in the run whose id starts with `run_id`, after the stale views
/// above it, and in full if that run was. Throws kRunNotFound, or
/// kSelectedNotFound if there is nothing to retry.
pipeline::RunRequest RetryOf(lake::Lake& lake, std::string_view run_id);

}  // namespace mlv::schedule
