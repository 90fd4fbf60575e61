// Runs that changes of sources bring about.

#include "base/error_code.h"
#include "unit/schedule/scheduler_fixture.h"

namespace mlv::schedule {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int64_t kTenSeconds = 10 * kMicrosPerSecond;

class SourcesTest : public SchedulerFixture {
 protected:
  SourcesTest() {
    Sql(R"(CREATE TABLE t (id INT); CREATE TABLE other (id INT);
           CREATE MATERIALIZED LAKE VIEW silver AS SELECT * FROM t;
           CREATE MATERIALIZED LAKE VIEW gold AS SELECT count(*) AS n FROM silver)");
  }

  /// A new schedule runs once, since it cannot know what came before it.
  void StartWatching() {
    now_ = Instant("2027-01-04 09:58");
    Store("ON CHANGE QUIET 30 SECONDS", {.selectors = {"+dbo.gold"}});
    RunUntil("2027-01-04 10:00", kTenSeconds);
    ASSERT_THAT(starts(), SizeIs(1));
    launcher_.start_times.clear();
  }

  void StartKeepingLag() {
    Sql("ALTER MATERIALIZED LAKE VIEW gold SET TBLPROPERTIES ('mlv.targetLag' = '10 minutes')");
    Tick();
  }
};

TEST_F(SourcesTest, ARunWaitsUntilTheSourcesAreQuiet) {
  StartWatching();
  Sql("INSERT INTO t VALUES (1)");
  RunUntil("2027-01-04 10:00:20", kTenSeconds);
  Sql("INSERT INTO t VALUES (2)");
  RunUntil("2027-01-04 10:05", kTenSeconds);
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:00:50"));
}

TEST_F(SourcesTest, SourcesThatAreNeverQuietStillGetARun) {
  StartWatching();
  for (; now_ <= Instant("2027-01-04 10:05"); now_ += 2 * kTenSeconds) {
    Sql("INSERT INTO t VALUES (1)");
    Tick();
  }
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:05:00"));
}

TEST_F(SourcesTest, OtherTablesAndTheRunsOwnViewsSetOffNothing) {
  StartWatching();
  Sql("INSERT INTO other VALUES (1); REFRESH MATERIALIZED LAKE VIEW silver FULL");
  RunUntil("2027-01-04 10:02", kTenSeconds);
  EXPECT_THAT(starts(), IsEmpty());
}

TEST_F(SourcesTest, AChangeDuringDowntimeIsNoticed) {
  StartWatching();
  Kill();
  Start();
  RunUntil("2027-01-04 10:01", kTenSeconds);
  Kill();
  Sql("INSERT INTO t VALUES (1)");
  Start();
  RunUntil("2027-01-04 10:02", kTenSeconds);
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:01:30"));
}

TEST_F(SourcesTest, ATargetLagRunsTheViewAndItsAncestorsInTimeAndOnlyForWork) {
  StartKeepingLag();
  RunUntil("2027-01-04 10:21");
  EXPECT_THAT(starts(), IsEmpty());
  Sql("INSERT INTO t VALUES (1)");
  RunUntil("2027-01-04 10:26");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:25:00"));
  EXPECT_THAT(launcher_.started.at(0).steps,
              ElementsAre(lake::ObjectName{"dbo", "gold"}, lake::ObjectName{"dbo", "silver"}));
  EXPECT_THAT(news_.missed_lags.value(), IsEmpty());
}

TEST_F(SourcesTest, ACommitThatIsHeardOfStartsARunAtOnceButOnlyOneInHalfTheLag) {
  StartKeepingLag();
  EXPECT_THAT(news_.watched.value(), ElementsAre(testing::Key(lake::ObjectName{"dbo", "t"})));
  Scheduler& scheduler = server_->scheduler;
  const auto commit_at = [&](std::string_view time) {
    now_ = Instant(time);
    Sql("INSERT INTO t VALUES (1)");
    scheduler.NoteCommits({{"dbo", "t"}}, now_);
    scheduler.Tick(now_, PollScope::kSources);
    scheduler.Tick(now_, PollScope::kNone);
  };
  scheduler.NoteCommits({{"dbo", "other"}}, now_);
  EXPECT_EQ(scheduler.NextPoll(), std::nullopt);
  commit_at("2027-01-04 10:01");
  commit_at("2027-01-04 10:02");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:01:00"));
  EXPECT_EQ(scheduler.NextPoll(), Instant("2027-01-04 10:06"));
  RunUntil("2027-01-04 10:06");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:01:00", "2027-01-04 10:06:00"));
  EXPECT_THAT(news_.missed_lags.value(), IsEmpty());
}

TEST_F(SourcesTest, ATargetLagIsKeptAfterAClockThatWasAYearAhead) {
  now_ = Instant("2028-01-04 10:00");
  StartKeepingLag();
  now_ = Instant("2027-01-04 10:00");
  Sql("INSERT INTO t VALUES (1)");
  RunUntil("2027-01-04 10:09");
  EXPECT_THAT(starts(), ElementsAre("2027-01-04 10:05:00"));
}

TEST_F(SourcesTest, AViewThatFailsMissesItsLagAndWaitsForOtherRows) {
  StartKeepingLag();
  launcher_.failures = {{"gold", ErrorCode::kConstraintViolation}};
  Sql("INSERT INTO t VALUES (1)");
  RunUntil("2027-01-04 10:30");
  EXPECT_THAT(starts(), SizeIs(1));
  EXPECT_EQ(news_.missed_lags.value().at(0).behind_seconds, 30 * 60);
  Sql("INSERT INTO t VALUES (2)");
  RunUntil("2027-01-04 10:31");
  EXPECT_THAT(starts(), SizeIs(2));
}

}  // namespace
}  // namespace mlv::schedule
