#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"

// Every error code, with the name that users see. Scripts match these names, so they never change. A name is
// Spark's or Fabric's where either has one for the same fault.
#define MLV_ERROR_CODES(CODE)                                                          \
  /* This stays first, since it is the default of ErrorDetails. */                     \
  CODE(kInternal, "INTERNAL_ERROR")                                                    \
  /* SQL text */                                                                       \
  CODE(kSyntax, "PARSE_SYNTAX_ERROR")                                                  \
  CODE(kInvalidLiteral, "INVALID_TYPED_LITERAL")                                       \
  CODE(kUnsupportedType, "UNSUPPORTED_DATATYPE")                                       \
  CODE(kUnsupported, "UNSUPPORTED_FEATURE")                                            \
  CODE(kLimitExceeded, "MLV_LIMIT_EXCEEDED")                                           \
  /* Names and types in a query */                                                     \
  CODE(kUnresolvedColumn, "UNRESOLVED_COLUMN")                                         \
  CODE(kUnresolvedFunction, "UNRESOLVED_ROUTINE")                                      \
  CODE(kAmbiguousReference, "AMBIGUOUS_REFERENCE")                                     \
  CODE(kFieldNotFound, "FIELD_NOT_FOUND")                                              \
  CODE(kDuplicateColumn, "COLUMN_ALREADY_EXISTS")                                      \
  CODE(kTypeMismatch, "DATATYPE_MISMATCH")                                             \
  CODE(kWrongArgumentCount, "WRONG_NUM_ARGS")                                          \
  CODE(kColumnCountMismatch, "NUM_COLUMNS_MISMATCH")                                   \
  CODE(kMissingAggregation, "MISSING_AGGREGATION")                                     \
  CODE(kInvalidQuery, "MLV_INVALID_QUERY")                                             \
  CODE(kUnknownVariable, "MLV_UNKNOWN_VARIABLE")                                       \
  /* Values met while a query runs */                                                  \
  CODE(kArithmeticOverflow, "ARITHMETIC_OVERFLOW")                                     \
  CODE(kDivideByZero, "DIVIDE_BY_ZERO")                                                \
  CODE(kCastInvalidInput, "CAST_INVALID_INPUT")                                        \
  CODE(kCastOverflow, "CAST_OVERFLOW")                                                 \
  CODE(kNumericOutOfRange, "NUMERIC_VALUE_OUT_OF_RANGE")                               \
  CODE(kInvalidArrayIndex, "INVALID_ARRAY_INDEX")                                      \
  CODE(kDuplicateMapKey, "DUPLICATED_MAP_KEY")                                         \
  CODE(kNullMapKey, "NULL_MAP_KEY")                                                    \
  CODE(kInvalidParameter, "INVALID_PARAMETER_VALUE")                                   \
  CODE(kInvalidDatetimePattern, "INVALID_DATETIME_PATTERN")                            \
  CODE(kCannotParseTimestamp, "CANNOT_PARSE_TIMESTAMP")                                \
  CODE(kDatetimeOutOfBounds, "DATETIME_FIELD_OUT_OF_BOUNDS")                           \
  CODE(kInvalidTimeZone, "INVALID_TIMEZONE")                                           \
  CODE(kSubqueryTooManyRows, "SCALAR_SUBQUERY_TOO_MANY_ROWS")                          \
  CODE(kRecursionLimit, "RECURSION_LEVEL_LIMIT_EXCEEDED")                              \
  CODE(kRecursionRowLimit, "RECURSION_ROW_LIMIT_EXCEEDED")                             \
  CODE(kTextTooLong, "EXCEED_LIMIT_LENGTH")                                            \
  CODE(kMalformedRecord, "MALFORMED_RECORD_IN_PARSING")                                \
  CODE(kInvalidVariantCast, "INVALID_VARIANT_CAST")                                    \
  CODE(kUserRaised, "USER_RAISED_EXCEPTION")                                           \
  /* Objects in a lake */                                                              \
  CODE(kLakeNotFound, "MLV_LAKE_NOT_FOUND")                                            \
  CODE(kSchemaNotFound, "SCHEMA_NOT_FOUND")                                            \
  CODE(kSchemaExists, "SCHEMA_ALREADY_EXISTS")                                         \
  CODE(kSchemaNotEmpty, "SCHEMA_NOT_EMPTY")                                            \
  CODE(kTableNotFound, "TABLE_OR_VIEW_NOT_FOUND")                                      \
  CODE(kTableExists, "TABLE_OR_VIEW_ALREADY_EXISTS")                                   \
  CODE(kInvalidName, "INVALID_SCHEMA_OR_RELATION_NAME")                                \
  CODE(kInvalidProperty, "MLV_INVALID_PROPERTY")                                       \
  CODE(kInvalidSetting, "INVALID_CONF_VALUE")                                          \
  CODE(kWrongObjectType, "WRONG_COMMAND_FOR_OBJECT_TYPE")                              \
  CODE(kRunNotFound, "MLV_RUN_NOT_FOUND")                                              \
  CODE(kLocationNotEmpty, "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION")                \
  /* Views */                                                                          \
  CODE(kViewNotFound, "MLV_NOT_FOUND")                                                 \
  CODE(kSelectedNotFound, "MLV_SELECTED_NOT_FOUND")                                    \
  CODE(kViewIsReadOnly, "MLV_READ_ONLY")                                               \
  CODE(kCycle, "MLV_CYCLE")                                                            \
  CODE(kHasDependants, "MLV_HAS_DEPENDANTS")                                           \
  CODE(kSchemaMismatch, "MLV_SCHEMA_MISMATCH")                                         \
  CODE(kConstraintViolation, "MLV_CONSTRAINT_VIOLATION")                               \
  CODE(kConstraintSchemaViolation, "MLV_CONSTRAINT_SCHEMA_VIOLATION")                  \
  CODE(kDuplicateKey, "DUPLICATE_KEY_VIOLATION")                                       \
  CODE(kHintViolation, "MLV_REFRESH_HINT_VIOLATION")                                   \
  CODE(kRefreshConflict, "MLV_REFRESH_CONFLICT")                                       \
  CODE(kNotPublished, "MLV_NOT_PUBLISHED")                                             \
  CODE(kCannotRollBack, "MLV_CANNOT_ROLL_BACK")                                        \
  CODE(kUpstreamFailed, "MLV_UPSTREAM_FAILED")                                         \
  CODE(kNotIncremental, "MLV_NOT_INCREMENTAL")                                         \
  CODE(kNewerFormat, "MLV_NEWER_FORMAT")                                               \
  CODE(kDataAtRisk, "MLV_DATA_AT_RISK")                                                \
  /* Schedules, tasks and alerts */                                                    \
  CODE(kScheduleNotFound, "MLV_SCHEDULE_NOT_FOUND")                                    \
  CODE(kScheduleExists, "MLV_SCHEDULE_ALREADY_EXISTS")                                 \
  CODE(kInvalidSchedule, "MLV_INVALID_SCHEDULE")                                       \
  CODE(kTaskFailed, "MLV_TASK_FAILED")                                                 \
  CODE(kRunInterrupted, "MLV_RUN_INTERRUPTED")                                         \
  CODE(kNotAllowed, "MLV_NOT_ALLOWED")                                                 \
  /* Delta tables */                                                                   \
  CODE(kDeltaInvalidLog, "DELTA_INVALID_LOG")                                          \
  CODE(kDeltaUnsupportedFeature, "DELTA_UNSUPPORTED_FEATURE")                          \
  CODE(kDeltaVersionNotFound, "DELTA_VERSION_NOT_FOUND")                               \
  CODE(kDeltaConflict, "DELTA_CONCURRENT_WRITE")                                       \
  CODE(kDeltaConstraint, "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES")                       \
  CODE(kDeltaNotNull, "DELTA_NOT_NULL_CONSTRAINT_VIOLATED")                            \
  CODE(kDeltaTextTooLong, "DELTA_EXCEED_CHAR_VARCHAR_LIMIT")                           \
  CODE(kDeltaAppendOnly, "DELTA_CANNOT_MODIFY_APPEND_ONLY")                            \
  CODE(kDeltaStreamChanged, "DELTA_SOURCE_TABLE_IGNORE_CHANGES")                       \
  CODE(kDeltaRetention, "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT")                     \
  CODE(kDeltaAmbiguousMerge, "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE") \
  /* Files and the process */                                                          \
  CODE(kPathNotFound, "PATH_NOT_FOUND")                                                \
  CODE(kInvalidProject, "MLV_INVALID_PROJECT")                                         \
  CODE(kInvalidFile, "MLV_INVALID_FILE")                                               \
  CODE(kStorage, "MLV_STORAGE_ERROR")                                                  \
  CODE(kOutOfMemory, "MLV_OUT_OF_MEMORY")                                              \
  CODE(kCancelled, "MLV_CANCELLED")                                                    \
  CODE(kUsage, "MLV_USAGE")                                                            \
  /* A write catches this one and starts again, so users never see it. */              \
  CODE(kNegativeZero, "MLV_NEGATIVE_ZERO")                                             \
  CODE(kExecution, "MLV_EXECUTION_ERROR")

namespace mlv {

enum class ErrorCode : uint8_t {
#define MLV_ENUMERATOR(enumerator, name) enumerator,
  MLV_ERROR_CODES(MLV_ENUMERATOR)
#undef MLV_ENUMERATOR
};

std::string_view ErrorCodeName(ErrorCode code);
std::optional<ErrorCode> FindErrorCode(std::string_view name);

}  // namespace mlv
