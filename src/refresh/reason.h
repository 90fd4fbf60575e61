#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lake/run.h"

namespace mlv::refresh {

/// Why a refresh does what it does. The table in refresh/reason.cpp gives each code's text and the policy that it
/// needs.
enum class ReasonCode : uint8_t {
  kNoSources,
  kNothingChanged,
  kSameRows,
  kKeepsRows,

  kSourcesChanged,
  kClockMoved,
  kRuleReadsClock,

  // The stored rows are not wanted.
  kAskedFor,
  kNewView,
  kReplaced,
  kDeployed,
  kForgetting,
  kErased,
  kNothingFrozen,

  // The stored rows cannot be built on.
  kNewReadOptions,
  kNoRecord,
  kChangedByOthers,
  kOtherColumns,
  kOtherSourceColumns,
  kNewDefinition,
  kSourceNeedsRebuild,
  kNoRejects,
  kOtherEngineVersion,
  kTimesOfDayExpired,
  kDateMoved,
  kReadsClock,
  kRandom,

  // An increment is not possible, or is not the cheaper way.
  kPropertyAsks,
  kSparkOnly,
  kOtherEngine,
  kUnrepeatable,
  kLargeChange,
  kOverBudget,
  kNeedsEveryRow,
  kOldFilesGone,
  kIncrementFailed,
};

struct Reason {
  ReasonCode code = ReasonCode::kNothingChanged;
  /// Fills the `{}` in the code's text, if that has one. It never quotes values from rows.
  std::string subject;
};

/// What a refresh does, as a list of its reasons. A refresh that learns more on its way adds to them.
struct Decision {
  std::vector<Reason> reasons;

  /// Returns the most thorough policy that any of the reasons needs.
  lake::Policy policy() const;
  /// Returns the reasons as text, starting in lower case and with no full stop.
  std::string Describe() const;
};

}  // namespace mlv::refresh
