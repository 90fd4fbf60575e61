#include "base/error_code.h"
#include "unit/schedule/scheduler_fixture.h"

namespace mlv::schedule {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

const lake::ObjectName kA{"dbo", "a"};
const lake::ObjectName kB{"dbo", "b"};

class RunQueueTest : public SchedulerFixture {
 protected:
  std::string Submit(std::vector<lake::ObjectName> steps, refresh::Mode mode = refresh::Mode::kAutomatic) {
    return server_->queue.Submit({.mode = mode}, std::move(steps), now_);
  }
};

TEST_F(RunQueueTest, UnrelatedRunsGoSideBySideAndOthersWait) {
  launcher_.run_micros = kMicrosPerMinute;
  Submit({kA});
  Submit({kB});
  Submit({kA, kB});
  RunUntil("2027-01-04 10:05");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00", "2027-01-04 10:00:00", "2027-01-04 10:01:00"));
}

TEST_F(RunQueueTest, ARequestMergesIntoAWaitingRunButNotIntoOneUnderWay) {
  launcher_.run_micros = kMicrosPerMinute;
  const std::string running = Submit({kA, kB});
  Tick();
  const std::string waiting = Submit({kA, kB});
  EXPECT_NE(waiting, running);
  EXPECT_EQ(Submit({kB}), waiting);
  EXPECT_NE(Submit({kB}, refresh::Mode::kFull), waiting);
  RunUntil("2027-01-04 10:05");
  EXPECT_THAT(ended_, SizeIs(3));
}

TEST_F(RunQueueTest, OnlyWhatFailedInPassingIsRetriedEverLater) {
  launcher_.failures = {{"a", ErrorCode::kStorage}, {"b", ErrorCode::kConstraintViolation}};
  Submit({kA, kB});
  RunUntil("2027-01-04 11:00", 10 * kMicrosPerSecond);
  EXPECT_THAT(starts(),
              ElementsAre("2027-01-04 10:00:00", "2027-01-04 10:00:30", "2027-01-04 10:02:30", "2027-01-04 10:10:30"));
  EXPECT_THAT(launcher_.started.back().steps, ElementsAre(kA));
  EXPECT_EQ(launcher_.started.back().request.origin.trigger, lake::RunTrigger::kRetry);
}

TEST_F(RunQueueTest, ABrokenConstraintIsNotRetried) {
  launcher_.failures = {{"a", ErrorCode::kConstraintViolation}};
  Submit({kA});
  RunUntil("2027-01-04 11:00");
  EXPECT_THAT(ended_, ElementsAre(lake::Status::kFailed));
}

TEST_F(RunQueueTest, ACancelledRunIsNotRetried) {
  launcher_.failures = {{"a", ErrorCode::kStorage}};
  launcher_.run_micros = kMicrosPerHour;
  const std::string run_id = Submit({kA});
  Tick();
  EXPECT_TRUE(server_->queue.Cancel(run_id));
  RunUntil("2027-01-04 11:00");
  EXPECT_THAT(ended_, ElementsAre(lake::Status::kCancelled));
  EXPECT_FALSE(server_->queue.Cancel(run_id));
}

TEST_F(RunQueueTest, ARunThatHangsIsEndedAfterADay) {
  launcher_.run_micros = 100 * kMicrosPerDay;
  Submit({kA});
  RunUntil("2027-01-05 10:00", kMicrosPerHour);
  EXPECT_THAT(ended_, SizeIs(0));
  RunUntil("2027-01-05 10:01");
  EXPECT_THAT(ended_, SizeIs(1));
}

TEST_F(RunQueueTest, AScheduleWhoseViewsAreGoneFailsAndADamagedOneHoldsUpNoOther) {
  Store("EVERY 1 HOUR", {.name = "gone", .selectors = {"dbo.a"}});
  Store("EVERY 1 HOUR", {.name = "sound", .selectors = {"dbo.b"}});
  FilesOfSchedules(lake_).Definition("damaged").Replace("{");
  Sql("DROP TASK a");
  RunUntil("2027-01-04 11:30", 30 * kMicrosPerMinute);
  EXPECT_THAT(ended_, ElementsAre(lake::Status::kFailed, lake::Status::kCompleted));
  EXPECT_THAT(faults_.at(0), HasSubstr("damaged.json"));
}

}  // namespace
}  // namespace mlv::schedule
