#include "base/variant_conversion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/json_schema.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr TypeVariantPart(CallSite& call) {
  call.result = ParseJsonSchema(RequireConstantString(call.arguments[2], "the type"));
  if (!CanHoldVariant(call.result)) ThrowBadArguments(call, "a variant cannot be cast to " + call.result.ToSql());
  return nullptr;
}

ExpressionPtr RequireVariantObject(CallSite& call) {
  if (!CanHoldVariant(call.arguments[0]->type))
    ThrowBadArguments(call, "a variant holds no interval, and no map whose keys are not strings");
  return nullptr;
}

ExpressionPtr ListVariantEntries(CallSite& call) {
  call.arguments = {MakeCall("variant_entries", call.arguments)};
  return nullptr;
}

constexpr std::string_view kVariantAndPath = "value variant, path string, type const string = 'variant' -> any";
constexpr FunctionForm kExplodedVariant = {.signature = "input variant -> struct", .refine = ListVariantEntries};

constexpr FunctionSpec kVariantFunctions[] = {
    {.name = "parse_json",
     .summary = "The JSON as a VARIANT. Text that is not JSON, or has a key twice, is an error.",
     .forms = {{"json string -> variant", "@parse_json"}}},
    {.name = "try_parse_json",
     .summary = "As `parse_json`, but NULL for bad text.",
     .forms = {{"json string -> variant", "@try_parse_json"}}},
    {.name = "variant_get",
     .summary = "The part at a path such as `$.a[0].b`, cast to the type; NULL if there is none.",
     .forms = {{.signature = kVariantAndPath, .duckdb = "@variant_get", .refine = TypeVariantPart}},
     .display = "variant_get({0}, {1})"},
    {.name = "try_variant_get",
     .summary = "As `variant_get`, but NULL for a part that cannot be cast.",
     .forms = {{.signature = kVariantAndPath, .duckdb = "@try_variant_get", .refine = TypeVariantPart}},
     .display = "try_variant_get({0}, {1})"},
    {.name = ":",
     .summary =
         "`value:a.b[0]` is a part of a VARIANT. Of a STRING of JSON it is that part as text, and there only the "
         "keys in brackets, such as `['a']`, need their own letter case.",
     .forms = {{.signature = "value variant, path string", .definition = "variant_get(value, path)"},
               {.signature = "json string, path string", .definition = "json_path(json, path)"}},
     .display = "variant_get({0}, {1})"},
    {.name = "is_variant_null",
     .summary = "Whether the variant is JSON's null. FALSE for NULL.",
     .forms = {{"value variant -> boolean", "@is_variant_null"}}},
    {.name = "to_variant_object",
     .summary = "The struct, map or array as a VARIANT, in which structs and maps are objects.",
     .forms = {{.signature = "value nested -> variant",
                .duckdb = "@to_variant_object",
                .refine = RequireVariantObject}}},
    {.name = "schema_of_variant",
     .summary = "The type of what the variant holds, such as 'OBJECT<a: BIGINT>'.",
     .forms = {{"value variant -> string", "@schema_of_variant"}}},
    {.name = "schema_of_variant_agg",
     .summary = "The type that fits all the variants.",
     .forms = {{"value variant -> string", "{@schema_of_variants:array<variant>}(list({0}){over})"}},
     .kind = FunctionKind::kAggregate,
     .order_effect = OrderEffect::kNone},
    {.name = "variant_explode",
     .summary = "A row for each element of an array or key of an object, with the columns `pos`, `key` and `value`.",
     .forms = {kExplodedVariant},
     .kind = FunctionKind::kGenerator,
     .generator = {.has_position = true, .has_fields = true}},
    {.name = "variant_explode_outer",
     .summary = "As `variant_explode`, with one row of NULL if there is none.",
     .forms = {kExplodedVariant},
     .kind = FunctionKind::kGenerator,
     .generator = {.outer = true, .has_position = true, .has_fields = true}},
    {.name = "variant_entries",
     .forms = {{"value variant -> array<struct<key: string, value: variant>>", "@variant_entries"}},
     .spark = "coalesce(map_entries(TRY_CAST({0} AS MAP<STRING, VARIANT>)), transform(TRY_CAST({0} AS ARRAY<VARIANT>), "
              "item -> named_struct('key', string(NULL), 'value', item)))"},
};

}  // namespace

FunctionTable VariantFunctions() { return kVariantFunctions; }

}  // namespace mlv::plan
