#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Requires the merge lambda to return the type of the start value, though a struct's fields may have other names.
ExpressionPtr FitMergedState(CallSite& call) {
  const ExpressionPtr& start = call.arguments[1];
  ExpressionPtr merged = call.arguments[2]->children[0];
  CoerceStructsByPosition(start, merged, call.settings);
  if (merged->type != start->type) ThrowBadArguments(call, "the start and the result of the merge must have one type");
  call.arguments[2] = MakeExpression(call.arguments[2]->node, merged->type, {merged});
  return nullptr;
}

ExpressionPtr RequireIntComparator(CallSite& call) {
  if (!call.arguments[1]->type.Is(TypeId::kInt)) ThrowBadArguments(call, "the comparator must give an INT");
  return nullptr;
}

ExpressionPtr RequireOrderedResult(CallSite& call) {
  if (!IsOrdered(call.result.fields()[0].type)) ThrowBadArguments(call, "values of this type have no order");
  return nullptr;
}

/// Zips the two maps into one array first. A lambda that looked into an argument could hold that argument's subquery,
/// and DuckDB allows none in a lambda.
ExpressionPtr ZipBothMaps(CallSite& call) {
  call.arguments = {MakeCall("zip_maps", {call.arguments[0], call.arguments[1]}, call.settings), call.arguments[2]};
  return nullptr;
}

// DuckDB's list_reduce needs its state to have the type of the elements, so both are structs that can hold either. The
// start goes into the list: given as an argument, it makes the lambda read columns of other rows (duckdb/duckdb#25816).
#define MLV_REDUCED_STATE                                                                                     \
  "struct_extract(list_reduce(list_concat([struct_pack(state := {1}, element := CAST(NULL AS {type0})[1])], " \
  "list_transform({0}, lambda {$x}: struct_pack(state := CAST(NULL AS {type1}), element := {$x}))), "         \
  "lambda {$a}, {$b}: struct_pack(state := {2({$a}.state; {$b}.element)}, element := {$b}.element)), 'state')"

constexpr FunctionSpec kHigherOrderFunctions[] = {
    {.name = "transform",
     .summary = "The function's result for each element, which may also take the element's index from 0.",
     .forms = {{"array array<E>, function (E) => R -> array<R>", "list_transform({0}, lambda {$x}: {1({$x})})"},
               {"array array<E>, function (E, int) => R -> array<R>",
                "list_transform({0}, lambda {$x}, {$i}: {1({$x}; {$i} - 1)})"}}},
    {.name = "filter",
     .summary = "The elements that pass the test, which may also take the element's index from 0.",
     .forms = {{"array array<E>, test (E) => boolean -> $0", "list_filter({0}, lambda {$x}: {1({$x})})"},
               {"array array<E>, test (E, int) => boolean -> $0",
                "list_filter({0}, lambda {$x}, {$i}: {1({$x}; {$i} - 1)})"}}},
    {.name = "exists",
     .summary = "Whether any element passes the test; NULL if none does but the test is NULL for one.",
     .forms = {{"array array<E>, test (E) => boolean -> boolean",
                "{@any_holds:array<boolean>}(list_transform({0}, lambda {$x}: {1({$x})}))"}}},
    {.name = "forall",
     .summary = "Whether every element passes the test; NULL if none fails but the test is NULL for one.",
     .forms = {{"array array<E>, test (E) => boolean -> boolean",
                "NOT {@any_holds:array<boolean>}(list_transform({0}, lambda {$x}: NOT {1({$x})}))"}}},
    {.name = "aggregate",
     .aliases = "reduce",
     .summary = "Merges each element in turn into a state, and gives the last state or what `finish` makes of it.",
     .forms = {{.signature = "array array<E>, start S, merge (S, E) => M -> S",
                .duckdb = "CASE WHEN {0} IS NOT NULL THEN " MLV_REDUCED_STATE " END",
                .refine = FitMergedState},
               {.signature = "array array<E>, start S, merge (S, E) => M, finish (S) => R -> R",
                .duckdb = "CASE WHEN {0} IS NOT NULL THEN list_transform([" MLV_REDUCED_STATE
                          "], lambda {$s}: {3({$s})})[1] END",
                .refine = FitMergedState}},
     .display = "{name}({0}, {1}, {2}, lambdafunction(namedlambdavariable(), namedlambdavariable()))\n{name}({0}, {1}, "
                "{2}, {3})"},
    {.name = "zip_with",
     .summary = "The function's result for the elements at each position. NULL pads the shorter array.",
     // DuckDB's list_zip reads unset memory if one side's arrays are all empty, so both get a NULL that is then cut
     // off.
     .forms = {{"left array<E>, right array<F>, function (E, F) => R -> array<R>",
                "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN list_transform(list_zip(list_append({0}, NULL), "
                "list_append({1}, NULL))[:-2], lambda {$x}: {2({$x}[1]; {$x}[2])}) END"}}},
    {.name = "array_sort",
     .summary =
         "The elements in order, with NULL last; or by a comparator that is negative when its first comes first.",
     .forms = {{.signature = "array array<E> -> $0", .duckdb = "@sort_with_null_last", .refine = RequireOrderedResult},
               {.signature = "array array<E>, comparator (E, E) => R -> $0",
                .duckdb = "list_transform([{@require_few_elements:$0}({0})], lambda {$a}: {@sort_by_comparisons:$0, "
                          "array<array<int>>}({$a}, "
                          "list_transform({$a}, lambda {$x}: list_transform({$a}, lambda {$y}: {1({$x}; {$y})}))))[1]",
                .refine = RequireIntComparator}},
     .display =
         "{name}({0}, lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, "
         "(IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, (IF((namedlambdavariable() "
         "< namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), "
         "namedlambdavariable(), namedlambdavariable()))\n{name}({0}, {1})"},
    {.name = "map_filter",
     .summary = "The entries that pass the test.",
     .forms = {{"map map<K, V>, test (K, V) => boolean -> $0",
                "map_from_entries(list_filter(map_entries({0}), lambda {$e}: {1({$e}.key; {$e}.value)}))"}}},
    {.name = "transform_keys",
     .summary = "The map with the function's results as its keys.",
     .forms = {{.signature = "map map<K, V>, function (K, V) => R -> map<R, V>",
                .duckdb = "{@replace_keys:$0, array<$1>}({0}, list_transform(map_entries({0}), lambda {$e}: "
                          "{1({$e}.key; {$e}.value)}))",
                .refine = RequireOrderedResult}}},
    {.name = "transform_values",
     .summary = "The map with the function's results as its values.",
     .forms = {{"map map<K, V>, function (K, V) => R -> map<K, R>",
                "map_from_entries(list_transform(map_entries({0}), lambda {$e}: struct_pack(key := {$e}.key, value := "
                "{1({$e}.key; {$e}.value)})))"}}},
    {.name = "map_zip_with",
     .summary = "A map of each key of either map to the function's result for it and its two values.",
     .forms = {{.signature = "left map<T, V>, right map<T, W>, function (T, V, W) => R -> map<T, R>",
                .duckdb = "map_from_entries(list_transform({0}, lambda {$e}: struct_pack(key := {$e}.key, value := "
                          "{1({$e}.key; {$e}['left']; {$e}['right'])})))",
                .refine = ZipBothMaps}}},
};

#undef MLV_REDUCED_STATE

}  // namespace

FunctionTable HigherOrderFunctions() { return kHigherOrderFunctions; }

}  // namespace mlv::plan
