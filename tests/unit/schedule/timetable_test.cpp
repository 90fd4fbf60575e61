#include "schedule/timetable.h"

#include "base/error_code.h"
#include "unit/schedule/scheduler_fixture.h"

namespace mlv::schedule {
namespace {

using test::FailsWith;
using testing::ElementsAre;

Schedule ScheduleOf(std::string_view trigger, std::string zone = "UTC") {
  // A Monday.
  return {.trigger = sql::ParseTrigger(trigger), .time_zone = std::move(zone), .created_micros = Instant("2027-01-04")};
}

/// The first three, in UTC and to the minute.
std::vector<std::string> TimesOf(const Schedule& schedule) {
  CheckTimetable(schedule);
  std::vector<std::string> times;
  for (auto next = NextTime(schedule, schedule.created_micros); next && times.size() < 3;
       next = NextTime(schedule, *next)) {
    times.push_back(FormatTimestamp(*next).substr(0, 16));
  }
  return times;
}

std::vector<std::string> TimesOf(std::string_view trigger) { return TimesOf(ScheduleOf(trigger)); }

TEST(TimetableTest, WeeklyAndMonthlyForms) {
  EXPECT_THAT(TimesOf("WEEKLY ON SUN, WEDNESDAY AT '08:00'"),
              ElementsAre("2027-01-06 08:00", "2027-01-10 08:00", "2027-01-13 08:00"));
  EXPECT_THAT(TimesOf("MONTHLY ON DAY 31 AT '08:00'"),
              ElementsAre("2027-01-31 08:00", "2027-03-31 08:00", "2027-05-31 08:00"));
  EXPECT_THAT(TimesOf("EVERY 3 MONTHS ON SECOND TUESDAY AT '08:00'"),
              ElementsAre("2027-01-12 08:00", "2027-04-13 08:00", "2027-07-13 08:00"));
}

TEST(TimetableTest, CronExpressions) {
  EXPECT_THAT(TimesOf("CRON '30 6 * * FRI-SUN'"),
              ElementsAre("2027-01-08 06:30", "2027-01-09 06:30", "2027-01-10 06:30"));
  EXPECT_THAT(TimesOf("CRON '0 0 L * *'"), ElementsAre("2027-01-31 00:00", "2027-02-28 00:00", "2027-03-31 00:00"));
  EXPECT_THAT(TimesOf("CRON '0 0 29 feb *'"), ElementsAre("2028-02-29 00:00", "2032-02-29 00:00", "2036-02-29 00:00"));
  EXPECT_THAT(TimesOf("CRON '@weekly'"), ElementsAre("2027-01-10 00:00", "2027-01-17 00:00", "2027-01-24 00:00"));
  EXPECT_THAT(TimesOf("CRON '5/25 1 * * *'"), ElementsAre("2027-01-04 01:05", "2027-01-04 01:30", "2027-01-04 01:55"));
}

TEST(TimetableTest, CronTakesEitherTheDayOrTheWeekdayWhenBothAreGiven) {
  EXPECT_THAT(TimesOf("CRON '0 0 13 * FRI'"), ElementsAre("2027-01-08 00:00", "2027-01-13 00:00", "2027-01-15 00:00"));
}

TEST(TimetableTest, ZonesHaveTheNamesOfIanaOrOfWindows) {
  EXPECT_EQ(TimesOf(ScheduleOf("DAILY AT '09:00'", "Asia/Kolkata")).at(0), "2027-01-04 03:30");
  EXPECT_EQ(TimesOf(ScheduleOf("DAILY AT '09:00'", "India Standard Time")).at(0), "2027-01-04 03:30");
}

TEST(TimetableTest, AStartAndAnEndBoundTheTimes) {
  Schedule schedule = ScheduleOf("EVERY 90 MINUTES");
  schedule.start_micros = Instant("2027-02-01 00:10");
  schedule.end_micros = Instant("2027-02-01 03:00");
  EXPECT_THAT(TimesOf(schedule), ElementsAre("2027-02-01 00:10", "2027-02-01 01:40"));
}

TEST(TimetableTest, WhatCanNeverFireIsRefused) {
  const auto check = [](std::string_view trigger) { return [=] { CheckTimetable(ScheduleOf(trigger)); }; };
  EXPECT_THAT(check("CRON '0 0 30 2 *'"), FailsWith(ErrorCode::kInvalidSchedule, "never comes"));
  EXPECT_THAT(check("CRON '60 * * * *'"), FailsWith(ErrorCode::kInvalidSchedule, "minute from 0 to 59"));
  EXPECT_THAT(check("CRON '*/0 * * * *'"), FailsWith(ErrorCode::kInvalidSchedule, "range or step"));
  EXPECT_THAT(check("CRON '0 0 * * * *'"), FailsWith(ErrorCode::kInvalidSchedule, "6 fields"));
  EXPECT_THAT(check("CRON ', * * * *'"), FailsWith(ErrorCode::kInvalidSchedule));
  EXPECT_THAT(check("MONTHLY ON DAY 32 AT '01:00'"), FailsWith(ErrorCode::kInvalidSchedule, "from 1 to 31"));
}

TEST(TimetableTest, ATriggerIsSpelledAsItIsRead) {
  for (const char* text :
       {"EVERY 90 MINUTES", "CRON '0 * * * *'", "DAILY AT '03:00', '15:30'", "EVERY 2 DAYS AT '03:00'",
        "WEEKLY ON MONDAY, FRIDAY AT '08:00'", "MONTHLY ON DAY 1 AT '00:00'",
        "EVERY 6 MONTHS ON FIFTH SUNDAY AT '23:59'", "ON CHANGE QUIET 2 MINUTES"}) {
    const Schedule schedule = DecodeSchedule(EncodeSchedule(ScheduleOf(text)));
    EXPECT_EQ(TriggerSql(schedule.trigger), text);
  }
}

}  // namespace
}  // namespace mlv::schedule
