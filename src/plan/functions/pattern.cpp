#include "base/text.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

std::optional<std::string> ConstantPattern(const CallSite& call) {
  const std::optional<Value> pattern = EvaluateConstant(call.arguments[1]);
  return pattern && !pattern->is_null() ? std::optional(pattern->text()) : std::nullopt;
}

/// Whether DuckDB would fail on this LIKE pattern. It bounds a scan by the text before the first wildcard, with one
/// added to its last byte. For some letters, such as the Cyrillic "п", that is not UTF-8.
bool HasUnboundedPrefix(std::string_view pattern) {
  const std::string_view prefix = pattern.substr(0, pattern.find_first_of("%_"));
  return prefix.ends_with('\x7F') || prefix.ends_with('\xBF');
}

/// Uses DuckDB's own LIKE, which it turns into faster tests. That matches Spark's as long as nothing is escaped.
ExpressionPtr PreferPlainLike(CallSite& call) {
  const std::string escape =
      call.arguments.size() > 2 ? RequireConstantString(call.arguments[2], "the escape character") : "\\";
  if (CountCharacters(escape) != 1) ThrowBadArguments(call, "the escape must be one character");
  const std::optional<std::string> pattern = ConstantPattern(call);
  if (!pattern || pattern->find(escape) != std::string::npos || HasUnboundedPrefix(*pattern)) return nullptr;
  return MakeCall("plain_like", {call.arguments[0], MakeString(*pattern)}, call.settings);
}

ExpressionPtr LikeInLowerCase(CallSite& call) {
  const std::optional<std::string> pattern = ConstantPattern(call);
  call.arguments[0] = MakeCall("lower", {call.arguments[0]}, call.settings);
  call.arguments[1] = pattern ? MakeString(ToLower(*pattern)) : MakeCall("lower", {call.arguments[1]}, call.settings);
  return MakeCall("like", call.arguments, call.settings);
}

ExpressionPtr CheckReplacementStart(CallSite& call) {
  const std::optional<Value> start = EvaluateConstant(call.arguments[3]);
  if (start && !start->is_null() && start->integer() < 1) ThrowBadArguments(call, "the start must be positive");
  return nullptr;
}

constexpr std::string_view kPatternTest = "text string, pattern string -> boolean";
constexpr std::string_view kEscapedPatternTest = "text string, pattern string, escape const string -> boolean";

constexpr FunctionSpec kPatternFunctions[] = {
    {.name = "like",
     .summary = "Whether the text fits a pattern in which `_` is any character and `%` any text. Also `text LIKE "
                "pattern [ESCAPE escape]`.",
     .forms = {{.signature = kPatternTest, .duckdb = "@like", .refine = PreferPlainLike},
               {.signature = kEscapedPatternTest, .duckdb = "@like", .refine = PreferPlainLike}},
     .display = "{0} LIKE {1}\n{0} LIKE {1} ESCAPE '{2}'",
     .null_from = NullFrom::kAnyArgument},
    {.name = "plain_like",
     .forms = {{kPatternTest, "{0} LIKE {1}"}},
     .spark = R"(like({0}, replace({1}, '\\', '\\\\')))"},
    {.name = "ilike",
     .summary = "As `like`, in any letter case.",
     .forms = {{.signature = kPatternTest, .refine = LikeInLowerCase},
               {.signature = kEscapedPatternTest, .refine = LikeInLowerCase}},
     .display = "ilike({0}, {1})",
     .null_from = NullFrom::kAnyArgument},
    {.name = "rlike",
     .aliases = "regexp regexp_like",
     .summary = "Whether a Java regular expression matches anywhere in the text. Also `text RLIKE pattern`.",
     .forms = {{kPatternTest, "@rlike"}},
     .display = "{NAME}({*})",
     .null_from = NullFrom::kAnyArgument},
    {.name = "regexp_replace",
     .summary =
         "The text with every match from a position on replaced. In the replacement, `$1` or `${name}` is a group.",
     .forms = {{.signature = "text string, pattern string, replacement string, start const int = 1 -> string",
                .duckdb = "@regexp_replace",
                .refine = CheckReplacementStart}}},
    {.name = "regexp_extract",
     .summary = "A group of the first match, or an empty string. Group 0 is the whole match.",
     .forms = {{"text string, pattern string, group int = 1 -> string", "@regexp_extract"}}},
    {.name = "regexp_extract_all",
     .summary = "A group of every match.",
     .forms = {{"text string, pattern string, group int = 1 -> array<string>", "@regexp_extract_all"}}},
    {.name = "regexp_substr",
     .summary = "The first match, or NULL.",
     .forms = {{.signature = "text string, pattern string -> string",
                .definition = "nullif(regexp_extract(text, pattern, 0), '')"}}},
    {.name = "regexp_count",
     .summary = "The number of matches.",
     .forms = {{"text string, pattern string -> int", "@regexp_count"}}},
    {.name = "regexp_instr",
     .summary = "The position of the first match, from 1, or 0. As in Spark, the group has no effect.",
     .forms = {{"text string, pattern string, group int = 0 -> int", "@regexp_instr"}}},
    {.name = "split",
     .summary = "The parts between the matches of a regular expression; at most `limit` parts if that is positive.",
     .forms = {{"text string, pattern string, limit int = -1 -> array<string>", "@split"}}},
};

}  // namespace

FunctionTable PatternFunctions() { return kPatternFunctions; }

}  // namespace mlv::plan
