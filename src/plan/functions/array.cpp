#include <algorithm>

#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr RefuseUntypedNull(CallSite& call) {
  if (call.arguments.size() == 2 && call.arguments[1]->type.Is(TypeId::kNull))
    ThrowBadArguments(call, "no element equals NULL");
  return nullptr;
}

/// Types the result with fields named "0", "1" and so on. The binder then renames those that come from columns.
ExpressionPtr TypeZippedArrays(CallSite& call) {
  Schema fields;
  for (ExpressionPtr& array : call.arguments) {
    if (array->type.Is(TypeId::kNull)) array = MakeNull(DataType::Array({}));
    if (!array->type.Is(TypeId::kArray)) ThrowBadArguments(call, "it needs arrays");
    fields.push_back({.name = std::to_string(fields.size()), .type = array->type.element()});
  }
  call.result = DataType::Array(DataType::Struct(std::move(fields)));
  return nullptr;
}

ExpressionPtr UnifySequenceBounds(CallSite& call) {
  if (call.arguments.size() < 2) return nullptr;
  Expressions alike = call.arguments;
  if (alike.size() == 3 && !alike[2]->type.IsIntegral()) alike.pop_back();
  const DataType type =
      CoerceToCommonType(alike, call.settings, "the start, stop and step of a sequence", StringPromotion::kRefused);
  if (!type.IsIntegral() && !type.IsDatetime()) ThrowBadArguments(call, "it needs integers, dates or timestamps");
  std::ranges::copy(alike, call.arguments.begin());
  return nullptr;
}

constexpr FunctionForm OverOrderedElements(std::string_view signature, std::string_view duckdb) {
  return {.signature = signature, .duckdb = duckdb, .refine = RequireOrderedArgument};
}

constexpr std::string_view kTwoArrays = "left array<E>, right array<E> -> array<E>";
constexpr std::string_view kElementAtPosition = "array array<E>, position smallintegral -> E";
constexpr FunctionForm kValueOfKey = {"map map<K, V>, key K -> V", "map_extract_value({0}, {1})"};

constexpr FunctionSpec kArrayFunctions[] = {
    {.name = "size",
     .aliases = "cardinality",
     .summary = "The number of elements or entries. For NULL it is -1, or NULL in ANSI mode.",
     .forms = {{.signature = "array array<E> -> int", .duckdb = "coalesce(len({0}), -1)", .ansi = "len({0})"},
               {.signature = "map map<K, V> -> int",
                .duckdb = "coalesce(CAST(cardinality({0}) AS INTEGER), -1)",
                .ansi = "cardinality({0})"}}},
    {.name = "array_size", .summary = "The number of elements.", .forms = {{"array array<E> -> int", "len({0})"}}},
    {.name = "element_at",
     .summary = "The element at a position from 1, or back from -1; or a map's value for a key.",
     .forms = {{kElementAtPosition, "list_extract({0}, {@check_position:bigint, $1 -> bigint}(len({0}), {1}))"},
               kValueOfKey}},
    {.name = "try_element_at",
     .summary = "As `element_at`, but NULL for a position beyond the array.",
     .forms = {{kElementAtPosition, "list_extract({0}, {@try_check_position:bigint, $1 -> bigint}(len({0}), {1}))"},
               kValueOfKey}},
    {.name = "get",
     .summary = "The element at an index from 0, or NULL.",
     .forms = {{"array array<E>, index int -> E",
                "CASE WHEN {1} >= 0 THEN list_extract({0}, CAST({1} AS BIGINT) + 1) END"}}},
    {.name = "array_contains",
     .summary = "Whether an element equals the value; NULL if none does but one is NULL.",
     .forms = {OverOrderedElements(
         "array array<E>, value E -> boolean",
         "CASE list_contains({0}, {1}) WHEN TRUE THEN TRUE WHEN list_position({0}, NULL) IS NOT NULL THEN FALSE END")},
     .prepare = RefuseUntypedNull},
    {.name = "array_position",
     .summary = "The position from 1 of the first element that equals the value, or 0.",
     .forms = {OverOrderedElements(
         "array array<E>, value E -> bigint",
         "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN coalesce(list_position({0}, {1}), 0) END")}},
    {.name = "array_min",
     .summary = "The least element that is not NULL.",
     .forms = {OverOrderedElements("array array<E> -> E", "@array_min")}},
    {.name = "array_max",
     .summary = "The greatest element that is not NULL.",
     .forms = {OverOrderedElements("array array<E> -> E", "@array_max")}},
    {.name = "sort_array",
     .summary = "The elements in order. NULL is the least.",
     .forms = {OverOrderedElements("array array<E>, ascending boolean = true -> $0", "@sort_array")}},
    {.name = "array_distinct",
     .summary = "The first of each group of equal elements.",
     .forms = {OverOrderedElements("array array<E> -> $0", "@array_distinct")}},
    {.name = "array_union",
     .summary = "The distinct elements that are in either array.",
     .forms = {OverOrderedElements(kTwoArrays, "@array_union")}},
    {.name = "array_intersect",
     .summary = "The distinct elements that are in both arrays.",
     .forms = {OverOrderedElements(kTwoArrays, "@array_intersect")}},
    {.name = "array_except",
     .summary = "The distinct elements that are in the left array only.",
     .forms = {OverOrderedElements(kTwoArrays, "@array_except")}},
    {.name = "arrays_overlap",
     .summary = "Whether the arrays share an element; NULL if they might only through a NULL.",
     .forms = {OverOrderedElements("left array<E>, right array<E> -> boolean", "@arrays_overlap")}},
    {.name = "array_remove",
     .summary = "The elements that do not equal the value.",
     .forms = {OverOrderedElements("array array<E>, value E -> $0", "@array_remove")}},
    {.name = "array_compact",
     .summary = "The elements that are not NULL.",
     .forms = {{"array array<E> -> $0", "list_filter({0}, lambda {$x}: {$x} IS NOT NULL)"}}},
    {.name = "array_append",
     .summary = "The array with the value after its elements.",
     .forms = {{"array array<E>, value E -> $0", "CASE WHEN {0} IS NOT NULL THEN list_concat({0}, [{1}]) END"}}},
    {.name = "array_prepend",
     .summary = "The array with the value before its elements.",
     .forms = {{"array array<E>, value E -> $0", "CASE WHEN {0} IS NOT NULL THEN list_concat([{1}], {0}) END"}}},
    {.name = "array_insert",
     .summary = "The array with the value at a position from 1, or back from -1. NULL fills any gap.",
     .forms = {{"array array<E>, position smallintegral, value E -> $0", "@array_insert"}}},
    {.name = "array_repeat",
     .summary = "An array that holds the value so many times.",
     .forms = {{"value any, count int -> array<$0>", "@array_repeat"}}},
    {.name = "array_join",
     .summary = "The elements joined by the separator. NULL is left out, unless a text is given for it.",
     .forms = {{"array array<string>, separator string -> string", "@array_join"},
               {"array array<string>, separator string, null_text string -> string", "@array_join"}}},
    {.name = "arrays_zip",
     .summary = "An array of structs, each with the elements at one position of the arrays.",
     .forms = {{.signature = "arrays any... -> array<struct>", .duckdb = "@arrays_zip", .refine = TypeZippedArrays}}},
    {.name = "flatten",
     .summary = "The elements of all the inner arrays; NULL if one of them is.",
     .forms = {{"arrays array<array<E>> -> array<E>", "@flatten"}}},
    {.name = "slice",
     .summary = "So many elements, starting at a position from 1, or back from -1.",
     .forms = {{"array array<E>, start int, length int -> $0", "@slice"}}},
    {.name = "sequence",
     .summary = "The values from the start to the stop, which is included. The step is 1 or a day unless it is given.",
     .forms = {{"start integral, stop integral -> array<$0>", "@integer_sequence"},
               {"start integral, stop integral, step integral -> array<$0>", "@integer_sequence"},
               {"start datetime, stop datetime -> array<$0>", "@time_sequence"},
               {"start datetime, stop datetime, step interval -> array<$0>", "@time_sequence"}},
     .prepare = UnifySequenceBounds},
};

}  // namespace

FunctionTable ArrayFunctions() { return kArrayFunctions; }

}  // namespace mlv::plan
