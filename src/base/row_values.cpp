#include "base/row_values.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv {
namespace {

// A new kind of error is taken to quote values until it is listed here. An error of a listed kind that does quote one
// must give its message without values too.
constexpr auto kKindsWithoutValues = std::to_array<ErrorCode>(
    {// SQL text, and the names and types in it.
     ErrorCode::kSyntax, ErrorCode::kInvalidLiteral, ErrorCode::kUnsupportedType, ErrorCode::kUnsupported,
     ErrorCode::kLimitExceeded, ErrorCode::kUnresolvedColumn, ErrorCode::kUnresolvedFunction,
     ErrorCode::kAmbiguousReference, ErrorCode::kFieldNotFound, ErrorCode::kDuplicateColumn, ErrorCode::kTypeMismatch,
     ErrorCode::kWrongArgumentCount, ErrorCode::kColumnCountMismatch, ErrorCode::kMissingAggregation,
     ErrorCode::kInvalidQuery, ErrorCode::kUnknownVariable, ErrorCode::kSubqueryTooManyRows, ErrorCode::kRecursionLimit,
     ErrorCode::kRecursionRowLimit,
     // The objects of a lake.
     ErrorCode::kLakeNotFound, ErrorCode::kSchemaNotFound, ErrorCode::kSchemaExists, ErrorCode::kSchemaNotEmpty,
     ErrorCode::kTableNotFound, ErrorCode::kTableExists, ErrorCode::kInvalidName, ErrorCode::kInvalidProperty,
     ErrorCode::kInvalidSetting, ErrorCode::kWrongObjectType, ErrorCode::kRunNotFound, ErrorCode::kLocationNotEmpty,
     // Views, schedules and runs.
     ErrorCode::kViewNotFound, ErrorCode::kSelectedNotFound, ErrorCode::kViewIsReadOnly, ErrorCode::kCycle,
     ErrorCode::kHasDependants, ErrorCode::kSchemaMismatch, ErrorCode::kConstraintSchemaViolation,
     ErrorCode::kRefreshConflict, ErrorCode::kNotPublished, ErrorCode::kCannotRollBack, ErrorCode::kUpstreamFailed,
     ErrorCode::kNotIncremental, ErrorCode::kNewerFormat, ErrorCode::kDataAtRisk, ErrorCode::kScheduleNotFound,
     ErrorCode::kScheduleExists, ErrorCode::kInvalidSchedule, ErrorCode::kRunInterrupted, ErrorCode::kNotAllowed,
     // Delta logs, storage and the process.
     ErrorCode::kDeltaInvalidLog, ErrorCode::kDeltaUnsupportedFeature, ErrorCode::kDeltaVersionNotFound,
     ErrorCode::kDeltaConflict, ErrorCode::kDeltaAppendOnly, ErrorCode::kDeltaRetention, ErrorCode::kPathNotFound,
     ErrorCode::kInvalidProject, ErrorCode::kStorage, ErrorCode::kOutOfMemory, ErrorCode::kCancelled,
     ErrorCode::kUsage});

constexpr auto kDescriptions = std::to_array<std::pair<ErrorCode, std::string_view>>({
    {ErrorCode::kUnsupported, "the query met something that is not supported"},
    {ErrorCode::kLimitExceeded, "the query went past a limit"},
    {ErrorCode::kArithmeticOverflow, "a calculation overflowed"},
    {ErrorCode::kDivideByZero, "a number was divided by zero"},
    {ErrorCode::kCastInvalidInput, "a value is malformed for the type to which it is cast"},
    {ErrorCode::kMalformedRecord, "a text is not a well-formed record"},
    {ErrorCode::kInvalidVariantCast, "a variant does not fit the type to which it is cast"},
    {ErrorCode::kCastOverflow, "a value is too large for the type to which it is cast"},
    {ErrorCode::kNumericOutOfRange, "a number has too many digits for its type"},
    {ErrorCode::kInvalidArrayIndex, "an index lies outside its array"},
    {ErrorCode::kDuplicateMapKey, "a map has the same key twice"},
    {ErrorCode::kNullMapKey, "a map has NULL as a key"},
    {ErrorCode::kInvalidParameter, "a function or statement was given an invalid value"},
    {ErrorCode::kInvalidDatetimePattern, "the pattern of a date or time is invalid"},
    {ErrorCode::kCannotParseTimestamp, "a text does not match the pattern of its date or time"},
    {ErrorCode::kDatetimeOutOfBounds, "a date or time is out of range"},
    {ErrorCode::kInvalidTimeZone, "a time zone is unknown"},
    {ErrorCode::kRecursionLimit, "a recursion went too deep"},
    {ErrorCode::kRecursionRowLimit, "a recursion gave too many rows"},
    {ErrorCode::kTextTooLong, "a text is too long for its type"},
    {ErrorCode::kUserRaised, "the query raised an error of its own"},
    {ErrorCode::kConstraintViolation, "a constraint is violated"},
    {ErrorCode::kHintViolation, "a refresh hint is false"},
    {ErrorCode::kTaskFailed, "the task failed"},
    {ErrorCode::kDeltaConstraint, "a row violates a constraint of the table"},
    {ErrorCode::kDeltaNotNull, "a row has NULL in a column that is NOT NULL"},
    {ErrorCode::kDeltaTextTooLong, "a text is too long for its column"},
    {ErrorCode::kDeltaAmbiguousMerge, "several rows of a MERGE's source match one row of its target"},
    {ErrorCode::kInvalidFile, "a file is damaged or malformed"},
    {ErrorCode::kStorage, "a file could not be read or written"},
    {ErrorCode::kOutOfMemory, "there is not enough memory"},
    {ErrorCode::kCancelled, "the work was cancelled"},
    {ErrorCode::kInternal, "LakeViews met a fault of its own"},
});

}  // namespace

bool MayQuoteValues(ErrorCode code) { return std::ranges::count(kKindsWithoutValues, code) == 0; }

std::string DescribeWithoutValues(ErrorCode code) {
  const auto* found = std::ranges::find(kDescriptions, code, &std::pair<ErrorCode, std::string_view>::first);
  return std::string(found != kDescriptions.end() ? found->second : "the query could not be computed");
}

std::string WithoutPartitionValues(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, '/');
  std::string result;
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::string_view part = parts[index];
    const size_t equals = part.find('=');
    // The words between two paths have a blank before any equals sign, which the name of a partition column never has.
    const bool is_partition = index > 0 && index + 1 < parts.size() && equals < part.find(' ');
    if (index > 0) result += '/';
    result += is_partition ? std::string(part.substr(0, equals)) + "=..." : std::string(part);
  }
  return result;
}

}  // namespace mlv
