#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr TypeArray(CallSite& call) {
  call.result = DataType::Array(CoerceToCommonType(call.arguments, call.settings, "the elements of an array"));
  return nullptr;
}

/// Splits arguments that come in pairs into the first and the second of each.
std::pair<Expressions, Expressions> SplitPairs(const CallSite& call) {
  if (call.arguments.size() % 2 != 0) {
    throw Error(ErrorCode::kWrongArgumentCount, Quote(call.name) + " takes an even number of arguments");
  }
  std::pair<Expressions, Expressions> halves;
  for (size_t index = 0; index < call.arguments.size(); index += 2) {
    halves.first.push_back(call.arguments[index]);
    halves.second.push_back(call.arguments[index + 1]);
  }
  return halves;
}

/// Moves the field names into the result's type, so that only the values remain as arguments.
ExpressionPtr TypeNamedStruct(CallSite& call) {
  auto [names, values] = SplitPairs(call);
  Schema fields;
  for (const ExpressionPtr& value : values) {
    std::string name = RequireConstantString(names[fields.size()], "the name of a field");
    if (FindField(fields, name)) ThrowUnsupported("a struct with two fields called " + Quote(name));
    fields.push_back({.name = std::move(name), .type = value->type});
  }
  call.arguments = std::move(values);
  call.result = DataType::Struct(std::move(fields));
  return nullptr;
}

ExpressionPtr TypeMap(CallSite& call) {
  auto [keys, values] = SplitPairs(call);
  call.result = DataType::Map(CoerceToCommonType(keys, call.settings, "the keys of a map"),
                              CoerceToCommonType(values, call.settings, "the values of a map"));
  if (!IsOrdered(call.result.key())) ThrowBadArguments(call, "a key cannot hold a map");
  for (size_t index = 0; index < keys.size(); ++index) {
    call.arguments[2 * index] = keys[index];
    call.arguments[(2 * index) + 1] = values[index];
  }
  return nullptr;
}

ExpressionPtr FitLookupKey(CallSite& call) {
  const DataType& key = call.arguments[0]->type.key();
  CoerceStructsByPosition(MakeNull(key), call.arguments[1], call.settings);
  if (!CanCastImplicitly(call.arguments[1]->type, key)) ThrowBadArguments(call, "the key has another type");
  call.arguments[1] = Coerce(call.arguments[1], key, call.settings);
  return nullptr;
}

constexpr FunctionSpec kConstructorFunctions[] = {
    {.name = "array",
     .summary = "An array of the arguments.",
     .forms = {{.signature = "-> array<E>", .duckdb = "[]"},
               {.signature = "elements any... -> array<E>", .duckdb = "[{*}]", .refine = TypeArray}}},
    {.name = "map",
     .summary = "A map of the arguments, which are keys and values in turn.",
     .forms = {{.signature = "-> map<K, V>", .duckdb = "map()"},
               {.signature = "keys_and_values any... -> map<K, V>", .duckdb = "@map", .refine = TypeMap}}},
    {.name = "named_struct",
     .summary = "A struct of the arguments, which are names and values in turn.",
     .forms = {{.signature = "names_and_values any... -> struct", .duckdb = "row({*})", .refine = TypeNamedStruct}},
     .spark = "struct({*})"},
    // The binder turns a call of `struct` into one of `named_struct`.
    {.name = "struct",
     .summary = "A struct of the arguments, named after their columns or aliases, or else col1, col2 and so on.",
     .forms = {{"values any... -> struct"}}},
    {.name = "[]",
     .summary = "The element of an array at an index from 0, or the value of a map for a key: `a[0]`, `m['k']`.",
     .forms = {{.signature = "array array<E>, index int -> E",
                .duckdb = "CASE WHEN {1} >= 0 THEN list_extract({0}, CAST({1} AS BIGINT) + 1) END",
                .ansi = "list_extract({0}, {@check_index:bigint, int -> bigint}(len({0}), {1}) + 1)"},
               {.signature = "map map<K, V>, key any -> V",
                .duckdb = "map_extract_value({0}, {1})",
                .refine = FitLookupKey}},
     .spark = "({0})[{1}]"},
};

}  // namespace

FunctionTable ConstructorFunctions() { return kConstructorFunctions; }

}  // namespace mlv::plan
