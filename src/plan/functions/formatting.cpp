#include "base/error_code.h"
#include "base/number_pattern.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Refuses nested, binary and variant arguments, for which Spark would print a memory address or its internal form.
ExpressionPtr RefuseUnprintable(CallSite& call) {
  for (const ExpressionPtr& argument : call.arguments) {
    if (argument->type.IsNested() || argument->type.Is(TypeId::kBinary) || argument->type.Is(TypeId::kVariant)) {
      ThrowUnsupported(Quote(call.name) + " of " + argument->type.ToSql());
    }
  }
  return nullptr;
}

NumberPattern NumberPatternOf(const CallSite& call) {
  return NumberPattern::Compile(RequireConstantString(call.arguments[1], "the format"));
}

ExpressionPtr TypeByNumberPattern(CallSite& call) {
  call.result = NumberPatternOf(call).type();
  return nullptr;
}

ExpressionPtr CheckNumberToChar(CallSite& call) {
  NumberPatternOf(call);
  call.arguments[0] = Coerce(call.arguments[0], DecimalFor(call.arguments[0]->type), call.settings);
  return nullptr;
}

ExpressionPtr BinaryToChar(CallSite& call) {
  const std::string format = ToLower(Trim(RequireConstantString(call.arguments[1], "the format")));
  if (format == "hex" || format == "base64") return MakeCall(format, {call.arguments[0]}, call.settings);
  if (format != "utf-8")
    throw Error(ErrorCode::kInvalidParameter, "the format of a binary must be 'hex', 'base64' or 'utf-8'");
  return MakeCall("decode", call.arguments, call.settings);
}

constexpr std::string_view kFormattedNumber = "text string, format const string -> decimal";

constexpr FunctionSpec kFormattingFunctions[] = {
    {.name = "format_string",
     .aliases = "printf",
     .summary = "The values in a format of Java's, with the conversions %s, %d, %f, %e, %x, %o, %b, %c, %n and %%.",
     .forms = {{"format string -> string", "@format_string"},
               {.signature = "format string, values any... -> string",
                .duckdb = "@format_string",
                .refine = RefuseUnprintable}}},
    {.name = "format_number",
     .summary = "The number with commas between thousands and so many digits after the point, or by a pattern such as "
                "'$#,##0.0#'.",
     .forms = {{"number numeric, scale int -> string", "@format_with_scale"},
               {"number numeric, pattern string -> string", "@format_with_layout"}}},
    {.name = "to_number",
     .summary = "The number in the text, by a format such as 'S$999,099.99'.",
     .forms = {{.signature = kFormattedNumber, .duckdb = "@to_number", .refine = TypeByNumberPattern}}},
    {.name = "try_to_number",
     .summary = "As `to_number`, but NULL for text that does not match.",
     .forms = {{.signature = kFormattedNumber, .duckdb = "@try_to_number", .refine = TypeByNumberPattern}}},
    {.name = "to_char",
     .aliases = "to_varchar",
     .summary =
         "A number in a format of `to_number`, a time in one of `date_format`, or a binary in one of `to_binary`.",
     .forms = {{.signature = "number numeric, format const string -> string",
                .duckdb = "@number_to_char",
                .refine = CheckNumberToChar},
               {.signature = "time datetime, pattern string -> string", .definition = "date_format(time, pattern)"},
               {.signature = "bytes binary, format const string -> string", .refine = BinaryToChar}},
     .display = "to_char({*})"},
};

}  // namespace

FunctionTable FormattingFunctions() { return kFormattingFunctions; }

}  // namespace mlv::plan
