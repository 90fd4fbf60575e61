#include "base/datetime_pattern.h"
#include "plan/constant.h"
#include "plan/functions/families.h"

namespace mlv::plan {
namespace {

/// Refuses a bad constant pattern before any row is read.
template <PatternUse Use>
ExpressionPtr CheckDatetimePattern(CallSite& call) {
  const std::optional<Value> text = EvaluateConstant(call.arguments[1]);
  if (!text || text->is_null()) return nullptr;
  const DatetimePattern pattern = CompileDatetimePattern(text->text(), Use);
  // Only the zone called UTC can be written by name, so a trial in any other refuses z and VV.
  if (Use == PatternUse::kFormat && call.settings.time_zone != "UTC")
    FormatWithPattern(pattern, 0, TimeZone::Get("+01:00"));
  return nullptr;
}

constexpr CallRule kCheckParsing = CheckDatetimePattern<PatternUse::kParse>;
constexpr std::string_view kTextAndPattern = "text string, pattern string -> timestamp";
constexpr FunctionForm kCastToTimestamp = {.signature = "value datetime -> timestamp",
                                           .definition = "CAST(value AS TIMESTAMP)"};
constexpr FunctionForm kCastToDate = {.signature = "value datetime -> date", .definition = "CAST(value AS DATE)"};
// The pattern means nothing for a date or timestamp, and Spark reads a TIMESTAMP_NTZ as if it were in UTC.
constexpr FunctionForm kIgnorePattern = {.signature = "value datetime, pattern string -> timestamp",
                                         .definition = "CAST(value AS TIMESTAMP)"};
constexpr FunctionForm kReadAsUtc = {"value timestamp_ntz, pattern string -> timestamp",
                                     "make_timestamptz(epoch_us({0}))"};
constexpr FunctionForm kSecondsOfText = {.signature = "text string, pattern string = 'yyyy-MM-dd HH:mm:ss' -> bigint",
                                         .definition = "whole_seconds(to_timestamp(text, pattern))"};
constexpr FunctionForm kSecondsOfTime = {
    .signature = "value datetime, pattern string = 'yyyy-MM-dd HH:mm:ss' -> bigint",
    .definition = "whole_seconds(to_timestamp(value, pattern))"};

constexpr FunctionSpec kDatetimeTextFunctions[] = {
    {.name = "date_format",
     .summary = "The time as text, by a pattern such as 'yyyy-MM-dd HH:mm'.",
     .forms = {{.signature = "time timestamp, pattern string -> string",
                .duckdb = "@format_datetime",
                .refine = CheckDatetimePattern<PatternUse::kFormat>}}},
    {.name = "from_unixtime",
     .summary = "The moment so many seconds after 1970 began in UTC, as text.",
     .forms = {{.signature = "seconds bigint, pattern string = 'yyyy-MM-dd HH:mm:ss' -> string",
                .definition = "date_format(timestamp_seconds(seconds), pattern)"}}},
    {.name = "to_date",
     .summary = "The date in the text, read by the pattern or else as CAST does.",
     .forms = {{.signature = "text string -> date", .definition = "CAST(text AS DATE)"},
               kCastToDate,
               {.signature = "text any, pattern string -> date",
                .definition = "CAST(to_timestamp(text, pattern) AS DATE)"}}},
    {.name = "try_to_date",
     .summary = "As `to_date`, but NULL for text that is no date.",
     .forms = {{.signature = "text string -> date", .definition = "TRY_CAST(text AS DATE)"},
               kCastToDate,
               {.signature = "text any, pattern string -> date",
                .definition = "CAST(try_to_timestamp(text, pattern) AS DATE)"}}},
    {.name = "to_timestamp",
     .aliases = "to_timestamp_ltz",
     .summary = "The moment in the text, read by the pattern or else as CAST does.",
     .forms = {{.signature = "text string -> timestamp", .definition = "CAST(text AS TIMESTAMP)"},
               kCastToTimestamp,
               {.signature = "seconds numeric -> timestamp", .definition = "CAST(seconds AS TIMESTAMP)"},
               {.signature = kTextAndPattern, .duckdb = "@parse_datetime", .refine = kCheckParsing},
               kReadAsUtc,
               kIgnorePattern}},
    {.name = "try_to_timestamp",
     .summary = "As `to_timestamp`, but NULL for text that is no timestamp.",
     .forms = {{.signature = "text string -> timestamp", .definition = "TRY_CAST(text AS TIMESTAMP)"},
               kCastToTimestamp,
               {.signature = "seconds numeric -> timestamp", .definition = "TRY_CAST(seconds AS TIMESTAMP)"},
               {.signature = kTextAndPattern, .duckdb = "@try_parse_datetime", .refine = kCheckParsing},
               kReadAsUtc,
               kIgnorePattern}},
    {.name = "to_timestamp_ntz",
     .summary = "As `to_timestamp`, but a TIMESTAMP_NTZ: a zone in the text is ignored.",
     .forms = {{.signature = "text string -> timestamp_ntz", .definition = "CAST(text AS TIMESTAMP_NTZ)"},
               {.signature = "value datetime -> timestamp_ntz", .definition = "CAST(value AS TIMESTAMP_NTZ)"},
               {.signature = "text string, pattern string -> timestamp_ntz",
                .duckdb = "@parse_datetime",
                .refine = kCheckParsing},
               {"value timestamp_ntz, pattern string -> timestamp_ntz", "{0}"},
               {"value timestamp, pattern string -> timestamp_ntz", "make_timestamp(epoch_us({0}))"},
               {.signature = "value date, pattern string -> timestamp_ntz",
                .definition = "to_timestamp_ntz(CAST(value AS TIMESTAMP), pattern)"}}},
    {.name = "unix_timestamp",
     .summary = "The seconds from the start of 1970 in UTC until the time, or until the statement or run started.",
     .forms = {{.signature = "-> bigint", .definition = "whole_seconds(current_timestamp())"},
               kSecondsOfText,
               kSecondsOfTime},
     .display = "{name}(current_timestamp(), yyyy-MM-dd HH:mm:ss)\n{name}({0}, {1})"},
    {.name = "to_unix_timestamp",
     .summary = "The seconds from the start of 1970 in UTC until the time.",
     .forms = {kSecondsOfText, kSecondsOfTime}},
    // Unlike unix_seconds, it rounds towards zero.
    {.name = "whole_seconds",
     .forms = {{"time timestamp -> bigint", "epoch_us({0}) // 1000000"}},
     .spark = "(unix_micros({0}) div 1000000)"},
};

}  // namespace

FunctionTable DatetimeTextFunctions() { return kDatetimeTextFunctions; }

}  // namespace mlv::plan
