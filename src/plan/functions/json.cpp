#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/json_schema.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

bool AnyNestedType(const DataType& type, bool (*test)(const DataType&)) {
  return test(type) ||
         std::ranges::any_of(type.fields(), [&](const Field& field) { return AnyNestedType(field.type, test); });
}

/// Replaces the map of options by one string argument for each option, which is how the kernels take them. They follow
/// the first argument in the order of `names`, and an option that is not given is empty.
void SpreadJsonOptions(CallSite& call, size_t map_index, std::string_view own_option) {
  const std::string_view names[] = {"dateFormat", "timestampFormat", "timestampNTZFormat", "timeZone", own_option};
  const ExpressionPtr options = map_index < call.arguments.size() ? call.arguments[map_index] : MakeCall("map", {});
  if (!IsCallOf(*options, "map")) ThrowBadArguments(call, "its options must be written as map('name', 'value', ...)");
  call.arguments.resize(1);
  call.arguments.resize(1 + std::size(names), MakeString(""));
  for (size_t index = 0; index < options->children.size(); index += 2) {
    const std::string name = RequireConstantString(options->children[index], "the name of an option");
    const auto* found =
        std::ranges::find_if(names, [&](std::string_view known) { return EqualsIgnoreCase(known, name); });
    // multiLine only says how to split files, so it has no effect here.
    if (EqualsIgnoreCase(name, "multiLine")) continue;
    if (found == std::end(names)) ThrowUnsupported(fmt::format("the option {} of {}", Quote(name), Quote(call.name)));
    call.arguments[1 + (found - std::begin(names))] =
        MakeString(RequireConstantString(options->children[index + 1], "the value of an option"));
  }
}

ExpressionPtr TypeFromJson(CallSite& call) {
  call.result = ParseJsonSchema(RequireConstantString(call.arguments[1], "the schema"));
  if (!call.result.IsNested() && !call.result.Is(TypeId::kVariant))
    ThrowBadArguments(call, "the schema must be a struct, an array, a map or a variant");
  if (AnyNestedType(call.result,
                    [](const DataType& type) { return type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString); })) {
    ThrowBadArguments(call, "the keys of a map must be strings");
  }
  if (AnyNestedType(call.result, [](const DataType& type) { return type.IsNested() && type.fields().empty(); })) {
    ThrowUnsupported("an empty struct in the schema of `from_json`");
  }
  SpreadJsonOptions(call, 2, "mode");
  if (EqualsIgnoreCase(RequireConstantString(call.arguments.back(), "the mode"), "DROPMALFORMED")) {
    ThrowBadArguments(call, "its mode must be PERMISSIVE or FAILFAST");
  }
  return nullptr;
}

ExpressionPtr CheckToJson(CallSite& call) {
  const DataType& given = call.arguments[0]->type;
  if (!given.IsNested() && !given.Is(TypeId::kVariant))
    ThrowBadArguments(call, "it needs a struct, an array, a map or a variant");
  if (AnyNestedType(call.arguments[0]->type, [](const DataType& type) {
        return type.Is(TypeId::kMap) && (type.key().IsNested() || type.key().Is(TypeId::kBinary));
      })) {
    ThrowUnsupported("`to_json` of a map with nested or binary keys");
  }
  SpreadJsonOptions(call, 1, "ignoreNullFields");
  return nullptr;
}

ExpressionPtr FoldSchemaOfJson(CallSite& call) {
  const std::optional<JsonNode> example =
      ReadJson(RequireConstantString(call.arguments[0], "the example"), JsonDialect::kRecords);
  if (!example) throw Error(ErrorCode::kInvalidParameter, "the example of `schema_of_json` is not valid JSON");
  return MakeString(InferJsonType(*example).ToSql());
}

ExpressionPtr RefuseOptions(CallSite& call) {
  if (call.arguments.size() == 2) ThrowUnsupported("an option of " + Quote(call.name));
  return nullptr;
}

ExpressionPtr TypeJsonFields(CallSite& call) {
  Schema fields;
  while (fields.size() + 1 < call.arguments.size())
    fields.push_back({.name = fmt::format("c{}", fields.size()), .type = TypeId::kString});
  call.result = DataType::Struct(std::move(fields));
  return nullptr;
}

ExpressionPtr JsonFieldsAsOneRow(CallSite& call) {
  call.arguments = {MakeCall("array", {MakeCall("json_fields", call.arguments, call.settings)})};
  return nullptr;
}

constexpr std::string_view kJsonAndKeys = "json string, keys string... -> struct";

constexpr FunctionSpec kJsonFunctions[] = {
    {.name = "get_json_object",
     .summary = "What a path such as `$.a[0].b` or `$.a[*]` finds in the JSON, as text; NULL if nothing.",
     .forms = {{"json string, path string -> string", "@get_json_object"}}},
    // Spark lacks this function, and its get_json_object is case-sensitive for every key.
    {.name = "json_path",
     .forms = {{"json string, path string -> string", "@json_path"}},
     .spark = "coalesce(get_json_object({*}), IF(get_json_object(lower({0}), lower({1})) IS NULL, NULL, raise_error("
              "'[UNSUPPORTED_FEATURE] in a view on Spark, a path must spell its keys in their own letter case')))"},
    {.name = "json_tuple",
     .summary = "One row with the values of these keys, as text, in the columns `c0`, `c1` and so on.",
     .forms = {{.signature = kJsonAndKeys, .refine = JsonFieldsAsOneRow}},
     .kind = FunctionKind::kGenerator,
     .generator = {.has_fields = true}},
    {.name = "json_fields", .forms = {{.signature = kJsonAndKeys, .duckdb = "@json_fields", .refine = TypeJsonFields}}},
    {.name = "json_array_length",
     .summary = "The number of elements in a JSON array, or NULL.",
     .forms = {{"json string -> int", "@json_array_length"}}},
    {.name = "json_object_keys",
     .summary = "The keys of a JSON object, or NULL.",
     .forms = {{"json string -> array<string>", "@json_object_keys"}}},
    {.name = "from_json",
     .summary = "The JSON as a value of a schema such as 'a INT, b ARRAY<STRING>', with NULL for what does not fit. "
                "The options are mode, dateFormat, timestampFormat, timestampNTZFormat and timeZone.",
     .forms = {{.signature = "json string, schema const string -> nested",
                .duckdb = "@from_json",
                .refine = TypeFromJson},
               {.signature = "json string, schema const string, options const map<K, V> -> nested",
                .duckdb = "@from_json",
                .refine = TypeFromJson}},
     .display = "from_json({0})"},
    {.name = "to_json",
     .summary = "The struct, array, map or variant as JSON. The options are ignoreNullFields and the formats and zone "
                "of `from_json`.",
     .forms = {{.signature = "value any -> string", .duckdb = "@to_json", .refine = CheckToJson},
               {.signature = "value any, options const map<K, V> -> string",
                .duckdb = "@to_json",
                .refine = CheckToJson}},
     .display = "to_json({0})"},
    {.name = "schema_of_json",
     .summary = "A schema for `from_json` that fits the example.",
     .forms = {{.signature = "example const string -> string", .refine = FoldSchemaOfJson}},
     .prepare = RefuseOptions},
};

}  // namespace

FunctionTable JsonFunctions() { return kJsonFunctions; }

}  // namespace mlv::plan
