#include "report/callouts.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace mlv::report {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A letter for each refresh: full, incremental, none, x for a failure and s for a skip. Capitals take five seconds.
std::vector<std::string> CalloutsAfter(std::string_view letters, int64_t slow_ms = 5000) {
  std::vector<runs::ViewEntry> entries;
  for (const char letter : letters) {
    lake::ViewResult view{
        .name = {"dbo", "v"}, .policy = lake::Policy::kNone, .duration_ms = letter < 'a' ? slow_ms : 100};
    if (letter == 'f' || letter == 'F') view.policy = lake::Policy::kFull;
    if (letter == 'i' || letter == 'I') view.policy = lake::Policy::kIncremental;
    if (letter == 'x') view.status = lake::Status::kFailed;
    if (letter == 's') view.status = lake::Status::kSkipped;
    entries.push_back({.run_id = std::to_string(entries.size()), .view = view});
  }
  std::vector<std::string> found;
  for (const Callout& callout : FindCallouts(entries)) {
    found.push_back(std::string(CalloutName(callout.kind)) + " in " + callout.run_id);
  }
  return found;
}

TEST(Callouts, ThreeRecentFailuresAreRepeated) {
  EXPECT_THAT(CalloutsAfter("fxx"), IsEmpty());
  EXPECT_THAT(CalloutsAfter("fxixixi"), ElementsAre("repeated_failure in 5"));
  EXPECT_THAT(CalloutsAfter("xxxssssssssss"), ElementsAre("repeated_failure in 2"));
  EXPECT_THAT(CalloutsAfter("xxxnnnnnnnn"), IsEmpty());
}

TEST(Callouts, SlowdownNeedsSeveralSlowRefreshesOfOnePolicy) {
  EXPECT_THAT(CalloutsAfter("fiiiIIIn"), ElementsAre("slowdown in 6"));
  EXPECT_THAT(CalloutsAfter("fiiiiiI"), IsEmpty());
  EXPECT_THAT(CalloutsAfter("fiiiFFF"), IsEmpty());
  EXPECT_THAT(CalloutsAfter("fiiiIII", 900), IsEmpty());
}

TEST(Callouts, RebuildsCountOnlyWhenNoIncrementComesBetween) {
  EXPECT_THAT(CalloutsAfter("fnfnfnfn"), ElementsAre("always_rebuilds in 6"));
  EXPECT_THAT(CalloutsAfter("fff"), IsEmpty());
  EXPECT_THAT(CalloutsAfter("ffffif"), IsEmpty());
}

}  // namespace
}  // namespace mlv::report
