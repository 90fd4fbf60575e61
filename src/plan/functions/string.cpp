#include <algorithm>
#include <span>

#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Casts the parts to STRING, unless all of them are BINARY.
void CoercePartsToText(std::span<ExpressionPtr> parts, const Settings& settings) {
  if (std::ranges::all_of(parts, [](const ExpressionPtr& part) { return part->type.Is(TypeId::kBinary); })) return;
  for (ExpressionPtr& part : parts) {
    if (CanCastImplicitly(part->type, TypeId::kString)) part = Coerce(part, TypeId::kString, settings);
  }
}

ExpressionPtr PrepareConcatenation(CallSite& call) {
  if (call.arguments.empty()) return MakeString("");
  CoercePartsToText(call.arguments, call.settings);
  return nullptr;
}

ExpressionPtr PrepareChoices(CallSite& call) {
  if (!call.arguments.empty()) CoercePartsToText(std::span(call.arguments).subspan(1), call.settings);
  return nullptr;
}

ExpressionPtr CoerceJoinedParts(CallSite& call) {
  for (ExpressionPtr& part : call.arguments) {
    const bool is_array = part->type.Is(TypeId::kArray);
    if (!CanCastImplicitly(is_array ? part->type.element() : part->type, TypeId::kString)) {
      ThrowBadArguments(call, "it joins strings and arrays of strings");
    }
    part = Coerce(part, is_array ? DataType::Array(TypeId::kString) : TypeId::kString, call.settings);
  }
  return nullptr;
}

/// Spark replaces bytes that are not UTF-8 before it changes the case of letters, so here the cast need not refuse
/// them.
ExpressionPtr ReadBytesAsText(CallSite& call) {
  for (ExpressionPtr& argument : call.arguments) {
    if (argument->type.Is(TypeId::kBinary)) argument = MakeCall("make_valid_utf8", {argument});
  }
  return nullptr;
}

/// Casts the strings to BINARY if another argument is BINARY, which need not be UTF-8. Text is searched by its bytes,
/// so the result is the same.
ExpressionPtr SearchAsBytes(CallSite& call) {
  if (std::ranges::count(TypesOf(call.arguments), TypeId::kBinary, &DataType::id) == 0) return nullptr;
  for (ExpressionPtr& argument : call.arguments) {
    if (argument->type.Is(TypeId::kString)) argument = Coerce(argument, TypeId::kBinary, call.settings);
  }
  return nullptr;
}

ExpressionPtr CheckMaskCharacters(CallSite& call) {
  for (const ExpressionPtr& argument : std::span(call.arguments).subspan(1)) {
    const std::optional<Value> mask = EvaluateConstant(argument);
    if (mask && !mask->is_null() && CountCharacters(mask->text()) != 1) {
      ThrowBadArguments(call, "each mask must be one character");
    }
  }
  return nullptr;
}

constexpr std::string_view kTextToText = "text string -> string";
constexpr std::string_view kCharactersAndText = "characters string, text string -> string";

constexpr FunctionSpec kStringFunctions[] = {
    {.name = "concat",
     .summary = "The strings, binaries or arrays, one after another; NULL if any is. Also written `a || b`.",
     .forms = {{"parts string... -> string", "{*|||}"},
               {"parts binary... -> binary", "{*|||}"},
               {"arrays array<T>... -> array<T>", "{*|||}"}},
     .prepare = PrepareConcatenation},
    {.name = "concat_ws",
     .summary = "The strings, and the elements of arrays, with the separator between them. NULL parts are left out.",
     .forms = {{"separator string -> string", "@concat_ws"},
               {.signature = "separator string, parts any... -> string",
                .duckdb = "@concat_ws",
                .refine = CoerceJoinedParts}}},
    {.name = "length",
     .aliases = "len char_length character_length",
     .summary = "The number of characters, or of bytes in a binary.",
     .forms = {{"text string -> int", "length({0})"}, {"bytes binary -> int", "octet_length({0})"}},
     .null_from = NullFrom::kFirstArgument},
    {.name = "octet_length",
     .summary = "The number of bytes.",
     .forms = {{"text string -> int", "strlen({0})"}, {"bytes binary -> int", "octet_length({0})"}}},
    {.name = "bit_length",
     .summary = "The number of bits.",
     .forms = {{"text string -> int", "8 * strlen({0})"}, {"bytes binary -> int", "8 * octet_length({0})"}}},
    {.name = "upper",
     .aliases = "ucase",
     .summary = "The text in upper case.",
     .forms = {{kTextToText, "@upper"}},
     .prepare = ReadBytesAsText,
     .null_from = NullFrom::kFirstArgument},
    {.name = "lower",
     .aliases = "lcase",
     .summary = "The text in lower case.",
     .forms = {{kTextToText, "@lower"}},
     .prepare = ReadBytesAsText,
     .null_from = NullFrom::kFirstArgument},
    {.name = "initcap",
     .summary = "The text in lower case, with a capital at its start and after each space.",
     .forms = {{kTextToText, "@initcap"}},
     .prepare = ReadBytesAsText},
    {.name = "trim",
     .summary = "The text without spaces, or these characters, at both ends. Also `trim(BOTH characters FROM text)`.",
     .forms = {{kTextToText, "@trim"}, {kCharactersAndText, "@trim"}},
     .display = "trim({0})\nTRIM(BOTH {0} FROM {1})"},
    {.name = "ltrim",
     .summary = "As `trim`, at the start only. Also `trim(LEADING characters FROM text)`.",
     .forms = {{kTextToText, "@ltrim"}, {kCharactersAndText, "@ltrim"}},
     .display = "ltrim({0})\nTRIM(LEADING {0} FROM {1})"},
    {.name = "rtrim",
     .summary = "As `trim`, at the end only. Also `trim(TRAILING characters FROM text)`.",
     .forms = {{kTextToText, "@rtrim"}, {kCharactersAndText, "@rtrim"}},
     .display = "rtrim({0})\nTRIM(TRAILING {0} FROM {1})"},
    {.name = "btrim",
     .summary = "As `trim`, with the text first.",
     .forms = {{kTextToText, "@trim"},
               {.signature = "text string, characters string -> string", .definition = "trim(characters, text)"}}},
    {.name = "substring",
     .aliases = "substr",
     .summary = "The part from a position, which counts from 1, or from the end if it is negative. Also "
                "`substring(text FROM start FOR length)`.",
     .forms = {{"text string, start int, length int = 2147483647 -> string", "@substring"},
               {"bytes binary, start int, length int = 2147483647 -> binary", "@substring"}}},
    {.name = "left",
     .summary = "The first characters.",
     .forms = {{.signature = "text string, length int -> string", .definition = "substring(text, 1, length)"},
               {.signature = "bytes binary, length int -> binary", .definition = "substring(bytes, 1, length)"}}},
    {.name = "right", .summary = "The last characters.", .forms = {{"text string, length int -> string", "@right"}}},
    {.name = "lpad",
     .summary = "The text, filled on the left or cut to the length.",
     .forms = {{"text string, length int, filler string = ' ' -> string", "@lpad"},
               {"bytes binary, length int, filler binary = X'00' -> binary", "@lpad"}}},
    {.name = "rpad",
     .summary = "The text, filled on the right or cut to the length.",
     .forms = {{"text string, length int, filler string = ' ' -> string", "@rpad"},
               {"bytes binary, length int, filler binary = X'00' -> binary", "@rpad"}}},
    {.name = "instr",
     .summary = "The position of the first occurrence of the part, from 1, or 0 if there is none.",
     .forms = {{"text string, part string -> int", "instr({0}, {1})"}}},
    {.name = "locate",
     .aliases = "position",
     .summary = "As `instr`, with the part first, searching from a position. Also `position(part IN text)`.",
     .forms = {{"part string, text string, start int = 1 -> int", "@locate"}}},
    {.name = "contains",
     .summary = "Whether the part occurs in the text.",
     .forms = {{"text string, part string -> boolean", "contains({0}, {1})"},
               {"bytes binary, part binary -> boolean", "@contains_bytes"}},
     .prepare = SearchAsBytes},
    {.name = "startswith",
     .summary = "Whether the text begins with the prefix.",
     .forms = {{"text string, prefix string -> boolean", "starts_with({0}, {1})"},
               {"bytes binary, prefix binary -> boolean", "starts_with(hex({0}), hex({1}))"}},
     .prepare = SearchAsBytes},
    {.name = "endswith",
     .summary = "Whether the text ends with the suffix.",
     .forms = {{"text string, suffix string -> boolean", "ends_with({0}, {1})"},
               {"bytes binary, suffix binary -> boolean", "ends_with(hex({0}), hex({1}))"}},
     .prepare = SearchAsBytes},
    {.name = "replace",
     .summary = "The text with every occurrence of the part replaced.",
     .forms = {{"text string, part string, replacement string = '' -> string", "replace({0}, {1}, {2})"}}},
    {.name = "translate",
     .summary = "The text with each character of `from` replaced by the one at its place in `to`, or removed if there "
                "is none.",
     .forms = {{"text string, from string, to string -> string", "@translate"}}},
    {.name = "overlay",
     .summary = "The text with a stretch replaced. Also `overlay(text PLACING replacement FROM start FOR length)`.",
     .forms = {{"text string, replacement string, start int, length int = -1 -> string", "@overlay"},
               {"bytes binary, replacement binary, start int, length int = -1 -> binary", "@overlay"}}},
    {.name = "repeat",
     .summary = "The text, so many times.",
     .forms = {{"text string, times int -> string", "@repeat"}}},
    {.name = "space",
     .summary = "So many spaces.",
     .forms = {{.signature = "length int -> string", .definition = "repeat(' ', length)"}}},
    {.name = "reverse",
     .summary = "The characters, or the elements of an array, in the opposite order.",
     .forms = {{kTextToText, "@reverse"}, {"array array<E> -> array<E>", "list_reverse({0})"}}},
    {.name = "split_part",
     .summary = "The part with this number, from 1 or from the end if it is negative, or an empty string.",
     .forms = {{"text string, delimiter string, number int -> string", "@split_part"}}},
    {.name = "substring_index",
     .summary = "The text before so many delimiters, or if the count is negative, after so many from the end.",
     .forms = {{"text string, delimiter string, count int -> string", "@substring_index"}}},
    {.name = "find_in_set",
     .summary = "The position of the word in a list with commas, from 1, or 0.",
     .forms = {{"word string, list string -> int", "@find_in_set"}}},
    {.name = "elt",
     .summary = "The choice with this number, from 1.",
     .forms = {{"number int, choices string... -> string", "@elt"},
               {"number int, choices binary... -> binary", "@elt"}},
     .prepare = PrepareChoices},
    {.name = "ascii",
     .summary = "The code point of the first character, or 0.",
     .forms = {{"text string -> int", "ascii({0})"}}},
    {.name = "chr",
     .aliases = "char",
     .summary = "The character whose code point is the number modulo 256.",
     .forms = {{"number bigint -> string", "@chr"}}},
    {.name = "levenshtein",
     .summary =
         "How many characters must be added, removed or changed to turn one text into the other; -1 above the limit.",
     .forms = {{"left string, right string -> int", "@levenshtein"},
               {"left string, right string, limit int -> int", "@levenshtein"}}},
    {.name = "soundex", .summary = "A code for the English sound of a name.", .forms = {{kTextToText, "@soundex"}}},
    {.name = "luhn_check",
     .summary = "Whether the text is digits that pass the Luhn check, as card numbers do.",
     .forms = {{"digits string -> boolean", "@luhn_check"}}},
    {.name = "mask",
     .summary = "The text with each kind of character replaced, or kept where the mask is NULL.",
     .forms = {{.signature = "str string, upperChar const string = 'X', lowerChar const string = 'x', digitChar const "
                             "string = 'n', otherChar const string = NULL -> string",
                .duckdb = "@mask",
                .refine = CheckMaskCharacters}}},
    {.name = "quote",
     .summary = "The text in single quotes, with a backslash before each one inside.",
     .forms = {{kTextToText, R"('''' || replace({0}, '''', '\''') || '''')"}}},
};

}  // namespace

FunctionTable StringFunctions() { return kStringFunctions; }

}  // namespace mlv::plan
