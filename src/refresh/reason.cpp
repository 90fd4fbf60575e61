#include "refresh/reason.h"

#include <fmt/format.h>

#include <algorithm>

namespace mlv::refresh {
namespace {

struct ReasonMeaning {
  ReasonCode code = ReasonCode::kNothingChanged;
  const char* words = "";
  lake::Policy policy = lake::Policy::kFull;
};

constexpr ReasonMeaning kReasonMeanings[] = {
    {ReasonCode::kNoSources, "it reads no table", lake::Policy::kNone},
    {ReasonCode::kNothingChanged, "no source has changed", lake::Policy::kNone},
    {ReasonCode::kSameRows, "its sources were rewritten with the same rows", lake::Policy::kNone},
    {ReasonCode::kKeepsRows, "a streaming table keeps its rows in a full refresh too", lake::Policy::kNone},
    {ReasonCode::kSourcesChanged, "{}", lake::Policy::kIncremental},
    {ReasonCode::kClockMoved, "it filters by the clock, which has moved", lake::Policy::kIncremental},
    {ReasonCode::kRuleReadsClock, "a rule on it reads the clock", lake::Policy::kIncremental},
    {ReasonCode::kAskedFor, "a full refresh was asked for"},
    {ReasonCode::kNewView, "it is new"},
    {ReasonCode::kReplaced, "its definition was replaced"},
    {ReasonCode::kDeployed, "{}"},
    {ReasonCode::kForgetting, "{}"},
    {ReasonCode::kErased, "rows were erased from what it holds"},
    {ReasonCode::kNothingFrozen, "it has no rows yet, so none is frozen"},
    {ReasonCode::kNewReadOptions, "its files were last read with other options"},
    {ReasonCode::kNoRecord, "the record of its last refresh is missing, damaged or of another format"},
    {ReasonCode::kChangedByOthers, "another program has changed its rows or columns since its last refresh"},
    {ReasonCode::kOtherColumns, "its query now gives other columns: {}"},
    {ReasonCode::kOtherSourceColumns, "the files' columns have changed: {}"},
    {ReasonCode::kNewDefinition, "its definition, or that of a plain view that it reads, has changed"},
    {ReasonCode::kSourceNeedsRebuild, "{}"},
    {ReasonCode::kNoRejects, "its rejected rows are not on record"},
    {ReasonCode::kOtherEngineVersion, "another version of the engine last refreshed it"},
    {ReasonCode::kTimesOfDayExpired, "it reads times of day as today's, and the date has moved"},
    {ReasonCode::kDateMoved, "it reads the current date, which has moved"},
    {ReasonCode::kReadsClock, "it reads the current time"},
    {ReasonCode::kRandom, "it uses random values"},
    {ReasonCode::kPropertyAsks, "its property {} asks for rebuilds"},
    {ReasonCode::kSparkOnly, "only Spark can run its query, in full"},
    {ReasonCode::kOtherEngine, "it moves {}"},
    {ReasonCode::kUnrepeatable, "on this engine, the result of {} depends on the order of the rows"},
    {ReasonCode::kLargeChange, "for so large a change a rebuild costs less"},
    {ReasonCode::kOverBudget, "that touches so much of the view that a rebuild costs less"},
    {ReasonCode::kNeedsEveryRow, "{} needs every row, so a rebuild costs less"},
    {ReasonCode::kOldFilesGone, "files of an earlier version are gone, as happens after a VACUUM"},
    {ReasonCode::kIncrementFailed, "the incremental refresh failed: {}"},
};
static_assert(std::size(kReasonMeanings) == static_cast<size_t>(ReasonCode::kIncrementFailed) + 1);

const ReasonMeaning& MeaningOf(ReasonCode code) {
  return *std::ranges::find(kReasonMeanings, code, &ReasonMeaning::code);
}

}  // namespace

lake::Policy Decision::policy() const {
  const auto calls_for = [&](lake::Policy policy) {
    return std::ranges::any_of(reasons, [&](const Reason& reason) { return MeaningOf(reason.code).policy == policy; });
  };
  if (calls_for(lake::Policy::kFull)) return lake::Policy::kFull;
  return calls_for(lake::Policy::kIncremental) ? lake::Policy::kIncremental : lake::Policy::kNone;
}

std::string Decision::Describe() const {
  std::string text;
  for (const Reason& reason : reasons) {
    if (!text.empty()) text += ", and ";
    text += fmt::format(fmt::runtime(MeaningOf(reason.code).words), reason.subject);
  }
  return text;
}

}  // namespace mlv::refresh
