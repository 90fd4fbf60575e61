#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/declared_text.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// `decode(value, search, result, ..., default)` is a CASE in which NULL matches NULL.
ExpressionPtr DecodeByCases(CallSite& call) {
  if (call.arguments.size() < 3) return nullptr;
  Expressions conditions;
  Expressions results;
  for (size_t index = 1; index + 1 < call.arguments.size(); index += 2) {
    conditions.push_back(MakeCall("<=>", PadForComparison({call.arguments[0], call.arguments[index]}), call.settings));
    results.push_back(call.arguments[index + 1]);
  }
  results.push_back(call.arguments.size() % 2 == 0 ? call.arguments.back() : MakeNull(TypeId::kString));
  return MakeCase(conditions, std::move(results), call.settings, "the results of `decode`");
}

ExpressionPtr CheckBinaryFormat(CallSite& call) {
  const std::optional<Value> format = EvaluateConstant(call.arguments[1]);
  if (!format || format->is_null()) return nullptr;
  for (const std::string_view known : {"hex", "base64", "utf-8", "utf8"}) {
    if (EqualsIgnoreCase(format->text(), known)) return nullptr;
  }
  ThrowBadArguments(call, "the format must be 'hex', 'base64' or 'utf-8'");
}

/// Removes a cast from BINARY around the argument. It would fail on the invalid bytes that the function is to handle.
ExpressionPtr TakeBytesBeforeCast(CallSite& call) {
  for (ExpressionPtr& argument : call.arguments) {
    if (argument->As<Cast>() != nullptr && argument->children[0]->type.Is(TypeId::kBinary)) {
      argument = argument->children[0];
    }
  }
  return nullptr;
}

constexpr std::string_view kTextInFormat = "text string, format const string -> binary";
constexpr std::string_view kUrlPart = "url string, part string -> string";
constexpr std::string_view kUrlParameter = "url string, part string, key string -> string";

constexpr FunctionSpec kEncodingFunctions[] = {
    {.name = "base64",
     .summary = "The bytes in Base64, in lines of 76 characters.",
     .forms = {{"bytes binary -> string", "@base64"}}},
    {.name = "unbase64",
     .summary = "The bytes that Base64 text stands for. Other characters are skipped.",
     .forms = {{"text string -> binary", "@unbase64"}}},
    {.name = "hex",
     .summary = "The number or the bytes in hexadecimal.",
     .forms = {{"number bigint -> string", "hex({0})"},
               {"bytes binary -> string", "hex({0})"},
               {"text string -> string", "hex({0})"}}},
    {.name = "unhex",
     .summary = "The bytes that hexadecimal text stands for, or NULL.",
     .forms = {{"text string -> binary", "@unhex"}}},
    {.name = "bin", .summary = "The number in base 2.", .forms = {{"number bigint -> string", "bin({0})"}}},
    {.name = "conv",
     .summary = "A 64-bit number in another base, from 2 to 36. It is unsigned unless the new base is negative.",
     .forms = {{"digits string, old_base int, new_base int -> string", "@conv"}}},
    {.name = "encode",
     .summary = "The text in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
     .forms = {{"text string, charset string -> binary", "@encode"}}},
    {.name = "decode",
     .summary = "The opposite of `encode`. With more arguments, the result after the first search that equals the "
                "value, or a last, default one.",
     .forms = {{"bytes binary, charset string -> string", "@decode"},
               {"value any, search any, results_and_searches T... -> T"}},
     .prepare = DecodeByCases},
    {.name = "make_valid_utf8",
     .summary = "The bytes as text, with U+FFFD for each sequence that is not UTF-8.",
     .forms = {{"bytes binary -> string", "@make_valid_utf8"}, {"text string -> string", "{0}"}},
     .prepare = TakeBytesBeforeCast},
    {.name = "is_valid_utf8",
     .summary = "Whether the bytes are UTF-8.",
     .forms = {{.signature = "bytes binary", .definition = "binary(make_valid_utf8(bytes)) = bytes"},
               {.signature = "text string", .definition = "text = text"}},
     .prepare = TakeBytesBeforeCast},
    {.name = "try_validate_utf8",
     .summary = "The bytes as text, or NULL if they are not UTF-8.",
     .forms = {{.signature = "bytes binary", .definition = "if(is_valid_utf8(bytes), make_valid_utf8(bytes), NULL)"},
               {.signature = "text string", .definition = "text"}},
     .prepare = TakeBytesBeforeCast},
    {.name = "validate_utf8",
     .summary = "The bytes as text. It is an error if they are not UTF-8.",
     .forms = {{.signature = "bytes binary",
                .definition =
                    "if(NOT is_valid_utf8(bytes), raise_error('a value is not UTF-8'), make_valid_utf8(bytes))"},
               {.signature = "text string", .definition = "text"}},
     .prepare = TakeBytesBeforeCast},
    {.name = "to_binary",
     .summary = "The bytes that the text stands for in the format 'hex' (the default), 'base64' or 'utf-8'.",
     .forms = {{.signature = "text string -> binary", .definition = "to_binary(text, 'hex')"},
               {.signature = kTextInFormat, .duckdb = "@to_binary", .refine = CheckBinaryFormat}}},
    {.name = "try_to_binary",
     .summary = "As `to_binary`, but NULL for bad text.",
     .forms = {{"text string -> binary", "@unhex"}, {kTextInFormat, "@try_to_binary"}}},
    {.name = "url_encode",
     .summary = "The text as in a web form, with + for a space and %XX for other bytes.",
     .forms = {{"text string -> string", "@url_encode"}}},
    {.name = "url_decode",
     .summary = "The opposite of `url_encode`.",
     .forms = {{"text string -> string", "@url_decode"}}},
    {.name = "try_url_decode",
     .summary = "As `url_decode`, but NULL for bad text.",
     .forms = {{"text string -> string", "@try_url_decode"}}},
    {.name = "parse_url",
     .summary = "The URL's 'PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'FILE', 'PATH', 'QUERY' or 'REF', or one key "
                "of its query.",
     .forms = {{kUrlPart, "@parse_url"}, {kUrlParameter, "@parse_url"}}},
    {.name = "try_parse_url",
     .summary = "As `parse_url`, but NULL for a bad URL in ANSI mode too.",
     .forms = {{kUrlPart, "@try_parse_url"}, {kUrlParameter, "@try_parse_url"}}},
};

}  // namespace

FunctionTable EncodingFunctions() { return kEncodingFunctions; }

}  // namespace mlv::plan
