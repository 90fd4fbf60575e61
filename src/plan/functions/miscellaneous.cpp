#include "base/error_code.h"
#include "base/text.h"
#include "plan/functions/families.h"

namespace mlv::plan {
namespace {

ExpressionPtr RefuseSeed(CallSite& call) {
  if (call.arguments.size() != 1) return nullptr;
  throw Error(
      {.code = ErrorCode::kUnsupported,
       .message =
           Quote(call.name) + " with a seed is not supported: Spark's values depend on how it partitions the rows",
       .hint = "Leave out the seed, or derive a repeatable number from a key, as in pmod(xxhash64(id), 1000) / 1000."});
}

constexpr FunctionSpec kMiscellaneousFunctions[] = {
    {.name = "rand",
     .aliases = "random",
     .summary = "A random number from 0 up to 1.",
     .forms = {{"-> double", "random()"}},
     .volatility = Volatility::kRandom,
     .prepare = RefuseSeed,
     .display = "rand()"},
    {.name = "randn",
     .summary = "A random number from the standard normal distribution.",
     .forms = {{"-> double", "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())"}},
     .volatility = Volatility::kRandom,
     .prepare = RefuseSeed},
    {.name = "uuid",
     .summary = "A random UUID.",
     .forms = {{"-> string", "uuid()"}},
     .volatility = Volatility::kRandom,
     .prepare = RefuseSeed},
    // This counts as random because the user can differ between refreshes, so an increment cannot reuse earlier rows.
    {.name = "current_user",
     .aliases = "session_user user",
     .summary = "The name of the system's user who runs the program.",
     .forms = {{"-> string", "{@name_of_user:boolean}(TRUE)"}},
     .volatility = Volatility::kRandom},
    {.name = "version",
     .summary = "The version of Spark whose results LakeViews gives, and then the word 'lakeviews'.",
     .forms = {{.signature = "-> string", .definition = "'4.1.1 lakeviews'"}}},
    // The binder computes the next four functions, whose values depend on the query around them.
    {.name = "current_schema",
     .aliases = "current_database",
     .summary = "The schema of names that have none. A view keeps that of its statement.",
     .forms = {{"-> string"}},
     .display = "current_schema()"},
    {.name = "current_catalog", .summary = "The lake's name. A stored view cannot read it.", .forms = {{"-> string"}}},
    {.name = "input_file_name",
     .summary = "The path of the row's file, in a query that reads files by `read_files` or a view of files.",
     .forms = {{"-> string"}}},
    {.name = "monotonically_increasing_id",
     .summary = "A number for each row, from 0, in no particular order. It may stand where a window function may.",
     .forms = {{"-> bigint"}}},
    {.name = "raise_error",
     .summary = "Fails the query with this message.",
     .forms = {{"message string", "@raise_error"}}},
    {.name = "assert_true",
     .summary = "NULL if the condition is true; otherwise fails the query.",
     .forms = {{.signature = "condition boolean",
                .definition = "assert_true(condition, 'the condition of `assert_true` is not true')"},
               {.signature = "condition boolean, message string",
                .definition = "if(condition, NULL, raise_error(message))"}},
     .display = "assert_true({0}, '{0}' is not true!)\nassert_true({0}, {1})"},
};

}  // namespace

FunctionTable MiscellaneousFunctions() { return kMiscellaneousFunctions; }

}  // namespace mlv::plan
