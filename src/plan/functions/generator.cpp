#include <fmt/format.h>

#include "base/error.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Lays the values out as an array of structs, row by row.
ExpressionPtr StackIntoArray(CallSite& call) {
  const int64_t row_count = RequireConstantInteger(call.arguments[0], "the number of rows of `stack`");
  if (row_count <= 0) ThrowBadArguments(call, "the number of rows must be positive");
  constexpr int64_t kMostRows = 100'000;
  if (row_count > kMostRows) ThrowUnsupported(fmt::format("`stack` with over {} rows", kMostRows));
  const Expressions values(call.arguments.begin() + 1, call.arguments.end());
  const size_t width = (values.size() + row_count - 1) / row_count;
  std::vector<DataType> types(width);
  Expressions rows;
  for (size_t start = 0; std::ssize(rows) < row_count; start += width) {
    Expressions fields;
    for (size_t column = 0; column < width; ++column) {
      const ExpressionPtr value = start + column < values.size() ? values[start + column] : MakeNull({});
      if (types[column].Is(TypeId::kNull)) types[column] = value->type;
      if (value->type != types[column] && !value->type.Is(TypeId::kNull)) {
        ThrowBadArguments(call, "the values of each column must have one type");
      }
      fields.insert(fields.end(), {MakeString(fmt::format("col{}", column)), value});
    }
    rows.push_back(MakeCall("named_struct", std::move(fields)));
  }
  call.arguments = {MakeCall("array", std::move(rows))};
  return nullptr;
}

constexpr std::initializer_list<FunctionForm> kArrayOrMap = {{"collection array<E> -> E"},
                                                             {"collection map<K, V> -> struct<key: K, value: V>"}};
constexpr std::initializer_list<FunctionForm> kArrayOfStructs = {{"input array<struct> -> struct"}};

constexpr FunctionSpec kGeneratorRows[] = {
    {.name = "explode", .summary = "A row for each element (`col`) or entry (`key`, `value`).", .forms = kArrayOrMap},
    {.name = "explode_outer",
     .summary = "As `explode`, with one row of NULL if there is no element.",
     .forms = kArrayOrMap,
     .generator = {.outer = true}},
    {.name = "posexplode",
     .summary = "As `explode`, after a column `pos` that counts from 0.",
     .forms = kArrayOrMap,
     .generator = {.has_position = true}},
    {.name = "posexplode_outer",
     .summary = "As `posexplode`, with one row of NULL if there is no element.",
     .forms = kArrayOrMap,
     .generator = {.outer = true, .has_position = true}},
    {.name = "inline",
     .summary = "A row for each struct, with a column for each field.",
     .forms = kArrayOfStructs,
     .generator = {.has_fields = true}},
    {.name = "inline_outer",
     .summary = "As `inline`, with one row of NULL if there is no struct.",
     .forms = kArrayOfStructs,
     .generator = {.outer = true, .has_fields = true}},
    {.name = "stack",
     .summary = "The values, laid out in so many rows.",
     .forms = {{.signature = "rows const int, values any... -> struct", .refine = StackIntoArray}},
     .generator = {.has_fields = true}},
};
constexpr auto kGeneratorFunctions = AllOfKind(FunctionKind::kGenerator, kGeneratorRows);

}  // namespace

FunctionTable GeneratorFunctions() { return kGeneratorFunctions; }

}  // namespace mlv::plan
