#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "lake/lake.h"
#include "runs/ledger.h"
#include "schedule/scheduler.h"
#include "sql/parser.h"
#include "statements/session.h"
#include "storage/temporary_folder.h"
#include "support/error_matcher.h"

namespace mlv::schedule {

/// UTC, as in "2027-03-14 07:00".
inline int64_t Instant(std::string_view text) { return ParseTimestamp(text).value(); }

/// Runs that do nothing, but take their time on the test's clock and end as the test says.
class FakeLauncher final : public Launcher {
 public:
  explicit FakeLauncher(const int64_t& now) : now_(now) {}

  std::unique_ptr<RunningRun> Start(const QueuedRun& run) override {
    started.push_back(run);
    start_times.push_back(FormatTimestamp(now_));
    return std::make_unique<FakeRun>(*this, ResultOf(run), now_ + run_micros);
  }

  lake::RunResult GiveUp(const QueuedRun& run, const Error& cause) override {
    lake::RunResult result{.run_id = run.run_id, .status = lake::Status::kFailed, .started_micros = now_};
    result.views.emplace_back(lake::ViewResult{.name = run.steps.at(0)}).MarkFailed(cause);
    return result;
  }

  int64_t run_micros = 0;
  /// By the name of a step.
  std::map<std::string, ErrorCode> failures;
  std::vector<QueuedRun> started;
  std::vector<std::string> start_times;
  int running = 0;
  int most_running = 0;

  lake::RunResult ResultOf(const QueuedRun& run) const {
    lake::RunResult result{.run_id = run.run_id, .started_micros = now_, .duration_ms = run_micros / kMicrosPerMilli};
    for (const lake::ObjectName& name : run.steps) {
      lake::ViewResult& step = result.views.emplace_back(lake::ViewResult{.name = name, .started_micros = now_});
      if (!failures.contains(name.name)) continue;
      step.MarkFailed(Error(failures.at(name.name), "as the test wants"));
      result.status = lake::Status::kFailed;
    }
    return result;
  }

 private:
  class FakeRun final : public RunningRun {
   public:
    FakeRun(FakeLauncher& launcher, lake::RunResult result, int64_t end)
        : launcher_(launcher), result_(std::move(result)), end_(end) {
      launcher_.most_running = std::max(launcher_.most_running, ++launcher_.running);
    }
    ~FakeRun() override { --launcher_.running; }
    FakeRun(const FakeRun&) = delete;
    FakeRun& operator=(const FakeRun&) = delete;

    std::optional<lake::RunResult> Poll() override {
      return launcher_.now_ >= end_ ? std::optional(result_) : std::nullopt;
    }
    void Cancel() override {
      result_.status = lake::Status::kCancelled;
      end_ = launcher_.now_;
    }

   private:
    FakeLauncher& launcher_;
    lake::RunResult result_;
    int64_t end_;
  };

  const int64_t& now_;
};

/// A lake with the tasks dbo.a and dbo.b, and a scheduler on a clock that only the test moves.
class SchedulerFixture : public testing::Test {
 protected:
  static constexpr int64_t kRetryDelay = 30 * kMicrosPerSecond;

  /// What one process of `mlv serve` has in memory.
  struct Server {
    Server(lake::Lake& lake, Launcher& launcher) : queue(launcher, kRetryDelay), scheduler(lake, queue) {}
    RunQueue queue;
    Scheduler scheduler;
  };

  SchedulerFixture() {
    Sql("CREATE TASK a AS SELECT 1; CREATE TASK b AS SELECT 1");
    Start();
  }

  void Sql(std::string_view text) {
    Discard output;
    statements::Session(lake_).Run(text, output);
  }

  void Store(std::string_view trigger, Schedule schedule = {}) {
    if (schedule.name.empty()) schedule.name = "only";
    schedule.trigger = sql::ParseTrigger(trigger);
    StoreSchedule(lake_, schedule, IfExists::kReplace, now_);
  }

  void Start() { server_ = std::make_unique<Server>(lake_, launcher_); }
  /// As a kill does: it tells nobody.
  void Kill() { server_.reset(); }

  void Tick(bool looks = true) {
    news_ = server_->scheduler.Tick(now_, looks ? PollScope::kLake : PollScope::kNone);
    for (const Error& fault : news_.faults) faults_.emplace_back(fault.what());
    for (const EndedRun& run : news_.ended) ended_.push_back(run.result.status);
  }

  /// Ticks now, and then at each step up to and with `end`.
  void RunUntil(std::string_view end, int64_t step = kMicrosPerMinute) {
    for (Tick(); now_ < Instant(end); Tick(ticks_++ % looks_every_ == 0)) now_ = std::min(now_ + step, Instant(end));
  }

  const std::vector<std::string>& starts() const { return launcher_.start_times; }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  storage::TemporaryFolder folder_;
  lake::Lake lake_{{.location = folder_.place().path()}};
  int64_t now_ = Instant("2027-01-04 10:00");
  int looks_every_ = 1;
  FakeLauncher launcher_{now_};
  std::unique_ptr<Server> server_;
  TickResult news_;
  std::vector<lake::Status> ended_;
  std::vector<std::string> faults_;
  // NOLINTEND(misc-non-private-member-variables-in-classes)

 private:
  struct Discard final : statements::Output {
    void BeginResult(const Schema& /*schema*/, TimeZone /*zone*/) override {}
    void AddRow(const Row& /*row*/) override {}
    void EndResult() override {}
    void Note(std::string_view /*text*/) override {}
    void Warn(std::string_view /*text*/) override {}
  };

  int ticks_ = 0;
};

}  // namespace mlv::schedule
