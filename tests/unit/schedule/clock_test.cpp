// Changes of the clocks, restarts and edits, each of which has made some scheduler lose or repeat a run.

#include <fmt/format.h>

#include <algorithm>

#include "unit/schedule/scheduler_fixture.h"

namespace mlv::schedule {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class ClockTest : public SchedulerFixture {
 protected:
  ClockTest() { looks_every_ = 60; }

  void StoreAt(std::string_view now, std::string_view trigger, std::string zone = "UTC") {
    now_ = Instant(now);
    Store(trigger, {.time_zone = std::move(zone)});
  }

  void RestartAt(std::string_view time) {
    Kill();
    now_ = Instant(time);
    Start();
  }

  int64_t CountOf(lake::Status status) const { return std::ranges::count(ended_, status); }
};

TEST_F(ClockTest, ATimeThatSpringSkipsRunsOnceAtTheSkip) {
  StoreAt("2027-03-13 12:00", "DAILY AT '02:30'", "America/New_York");
  RunUntil("2027-03-15 12:00");
  EXPECT_THAT(starts(), ElementsAre("2027-03-14 07:00:00", "2027-03-15 06:30:00"));
}

TEST_F(ClockTest, ATimeThatAutumnRepeatsRunsOnce) {
  StoreAt("2027-11-06 12:00", "DAILY AT '01:30'", "Eastern Standard Time");
  RunUntil("2027-11-08 12:00");
  EXPECT_THAT(starts(), ElementsAre("2027-11-07 05:30:00", "2027-11-08 06:30:00"));
}

class FrequentRunsTest : public ClockTest, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Triggers, FrequentRunsTest, testing::Values("EVERY 5 MINUTES", "CRON '*/5 * * * *'"));

TEST_P(FrequentRunsTest, GoOnThroughTheRepeatedHour) {
  StoreAt("2027-11-07 03:55", GetParam(), "America/New_York");
  RunUntil("2027-11-08 04:59");
  ASSERT_THAT(starts(), SizeIs(300));
  for (size_t run = 0; run < starts().size(); ++run)
    EXPECT_EQ(Instant(starts()[run]), Instant("2027-11-07 04:00") + (static_cast<int64_t>(run) * 5 * kMicrosPerMinute));
}

TEST_F(ClockTest, SeveralTimesADayAreEachLocal) {
  StoreAt("2027-03-13 12:00", "DAILY AT '06:00', '10:00'", "America/New_York");
  RunUntil("2027-03-14 23:00");
  EXPECT_THAT(starts(), ElementsAre("2027-03-13 15:00:00", "2027-03-14 10:00:00", "2027-03-14 14:00:00"));
}

TEST_F(ClockTest, RunsAreStrictlyLaterAcrossAChangeOfTheClocks) {
  StoreAt("2027-10-30 00:00", "CRON '*/15 6-22 * * *'", "Europe/Brussels");
  RunUntil("2027-10-30 23:59");
  EXPECT_THAT(starts(), SizeIs(68));
  RunUntil("2027-10-31 23:59");
  ASSERT_THAT(starts(), SizeIs(2 * 68));
  EXPECT_EQ(starts()[68], "2027-10-31 05:00:00");
  EXPECT_EQ(std::ranges::adjacent_find(starts(), std::greater_equal<>()), starts().end());
}

TEST_F(ClockTest, DowntimeIsMadeUpForByOneRun) {
  StoreAt("2027-01-04 09:00", "EVERY 1 HOUR");
  RunUntil("2027-01-04 10:30");
  RestartAt("2027-01-04 13:30");
  RunUntil("2027-01-04 14:30");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00", "2027-01-04 13:30:00", "2027-01-04 14:00:00"));
}

TEST_F(ClockTest, ARestartRunsNothingThatIsDone) {
  now_ = Instant("2027-01-04 02:00");
  for (int number = 0; number < 20; ++number) {
    Sql(fmt::format("CREATE TASK t{} AS SELECT 1", number));
    Store("DAILY AT '03:00'", {.name = fmt::format("s{}", number), .selectors = {fmt::format("dbo.t{}", number)}});
  }
  RunUntil("2027-01-04 04:00");
  EXPECT_EQ(CountOf(lake::Status::kCompleted), 20);
  RestartAt("2027-01-04 15:00");
  RunUntil("2027-01-05 02:59");
  EXPECT_THAT(starts(), SizeIs(20));
  RunUntil("2027-01-05 04:00");
  EXPECT_THAT(starts(), SizeIs(40));
}

TEST_F(ClockTest, RestartsAroundATriggerGiveOneRun) {
  StoreAt("2027-01-04 09:59", "DAILY AT '10:00'");
  RestartAt("2027-01-04 09:59:58");
  RunUntil("2027-01-04 10:00:01", kMicrosPerSecond);
  RestartAt("2027-01-04 10:00:02");
  RunUntil("2027-01-04 11:00");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00"));
  EXPECT_THAT(ended_, ElementsAre(lake::Status::kCompleted));
}

TEST_F(ClockTest, ARunThatARestartKilledIsRunAgain) {
  launcher_.run_micros = 10 * kMicrosPerSecond;
  StoreAt("2027-01-04 09:59", "DAILY AT '10:00'");
  RunUntil("2027-01-04 10:00:01", kMicrosPerSecond);
  RestartAt("2027-01-04 10:00:02");
  RunUntil("2027-01-04 11:00");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00", "2027-01-04 10:00:02"));
  EXPECT_THAT(ended_, ElementsAre(lake::Status::kCompleted));
}

TEST_F(ClockTest, ARunThatOutlivedItsServerIsNotRunAgain) {
  launcher_.run_micros = 10 * kMicrosPerSecond;
  StoreAt("2027-01-04 09:59", "DAILY AT '10:00'");
  RunUntil("2027-01-04 10:00:01", kMicrosPerSecond);
  runs::AppendRuns(lake_, std::vector{launcher_.ResultOf(launcher_.started.at(0))});
  RestartAt("2027-01-04 10:00:20");
  RunUntil("2027-01-04 11:00");
  EXPECT_THAT(starts(), SizeIs(1));
}

TEST_F(ClockTest, AnEditKeepsTheTimeOfDay) {
  StoreAt("2027-01-04 01:00", "DAILY AT '03:00'");
  RunUntil("2027-01-04 15:20");
  Store("EVERY 2 DAYS AT '03:00'");
  RunUntil("2027-01-08 12:00");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 03:00:00", "2027-01-06 03:00:00", "2027-01-08 03:00:00"));
}

TEST_F(ClockTest, AnEditKeepsWhereAnIntervalCountsFrom) {
  StoreAt("2027-01-04 03:00", "EVERY 1 DAY");
  RunUntil("2027-01-04 15:20");
  Store("EVERY 2 DAYS");
  RunUntil("2027-01-08 12:00");
  EXPECT_THAT(starts(), ElementsAre("2027-01-06 03:00:00", "2027-01-08 03:00:00"));
}

TEST_F(ClockTest, RunsLongerThanTheIntervalFinishInTurn) {
  launcher_.run_micros = 25 * kMicrosPerSecond;
  StoreAt("2027-01-04 10:00", "EVERY 10 SECONDS");
  for (int second = 0; second <= 260; ++second, now_ += kMicrosPerSecond) {
    Tick();
    ASSERT_LE(server_->queue.List().size(), 2U);
  }
  EXPECT_THAT(ended_, testing::AllOf(SizeIs(10), Each(lake::Status::kCompleted)));
  EXPECT_EQ(launcher_.most_running, 1);
}

TEST_F(ClockTest, APauseIsNotMadeUpFor) {
  StoreAt("2027-01-04 09:00", "EVERY 1 HOUR");
  RunUntil("2027-01-04 09:30");
  Store("EVERY 1 HOUR", {.is_enabled = false});
  RunUntil("2027-01-04 12:30");
  EXPECT_THAT(starts(), IsEmpty());
  Store("EVERY 1 HOUR");
  RunUntil("2027-01-04 13:30");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 13:00:00"));
}

TEST_F(ClockTest, AClockThatIsSetBackRepeatsNothing) {
  StoreAt("2027-01-04 09:00", "EVERY 1 HOUR");
  RunUntil("2027-01-04 10:05");
  now_ = Instant("2027-01-04 09:55");
  RunUntil("2027-01-04 11:05");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00", "2027-01-04 11:00:00"));
}

TEST_F(ClockTest, AClockThatWasAYearAheadHoldsNothingUp) {
  StoreAt("2027-01-04 09:00", "EVERY 1 HOUR");
  RestartAt("2028-01-04 09:30");
  RunUntil("2028-01-04 09:35");
  RestartAt("2027-01-04 09:40");
  RunUntil("2027-01-04 11:05");
  EXPECT_THAT(starts(), ElementsAre("2028-01-04 09:30:00", "2027-01-04 10:00:00", "2027-01-04 11:00:00"));
}

TEST_F(ClockTest, AScheduleThatWasMadeAYearAheadFires) {
  StoreAt("2028-01-04 09:00", "DAILY AT '03:00'");
  RestartAt("2027-01-04 09:00");
  RunUntil("2027-01-05 04:00");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 09:00:00", "2027-01-05 03:00:00"));
}

TEST_F(ClockTest, OneOfTwoServersFiresAndTheOtherTakesOver) {
  StoreAt("2027-01-04 09:00", "EVERY 1 HOUR");
  Tick();
  auto second = std::make_unique<Server>(lake_, launcher_);
  for (; now_ <= Instant("2027-01-04 10:30"); now_ += 10 * kMicrosPerMinute) {
    second->scheduler.Tick(now_, PollScope::kLake);
    Tick();
  }
  EXPECT_FALSE(second->scheduler.fires_schedules());
  server_ = std::move(second);
  RunUntil("2027-01-04 11:30");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:00", "2027-01-04 11:00:00"));
}

}  // namespace
}  // namespace mlv::schedule
