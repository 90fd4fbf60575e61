#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Casts string operands to BOOLEAN, which Spark does only in ANSI mode.
ExpressionPtr PrepareLogic(CallSite& call) {
  for (ExpressionPtr& operand : call.arguments) {
    if (call.settings.ansi && operand->type.Is(TypeId::kString)) {
      operand = Coerce(operand, TypeId::kBoolean, call.settings);
    }
  }
  return nullptr;
}

/// Pushes NOT down to an IN over a subquery, as Spark's optimiser does. That matters because Spark's IN is never NULL:
/// both it and its direct negation are FALSE where standard SQL's would be NULL.
ExpressionPtr PrepareNegation(CallSite& call) {
  if (call.arguments.size() != 1 || !AnyOf(call.arguments[0], IsInSubquery)) return PrepareLogic(call);
  const Expression& operand = *call.arguments[0];
  if (IsCallOf(operand, "not")) return operand.children[0];
  if (!IsCallOf(operand, "and") && !IsCallOf(operand, "or")) return PrepareLogic(call);
  Expressions negated;
  for (const ExpressionPtr& term : operand.children) negated.push_back(MakeCall("not", {term}, call.settings));
  return MakeCall(IsCallOf(operand, "and") ? "or" : "and", std::move(negated), call.settings);
}

ExpressionPtr PrepareComparison(CallSite& call) {
  if (call.arguments.size() != 2) return nullptr;
  CoerceForComparison(call.arguments[0], call.arguments[1], call.settings);
  if (call.arguments[0]->type != call.arguments[1]->type) ThrowBadArguments(call, "they have no common type");
  return nullptr;
}

/// Without ANSI mode, TRUE equals 1 and FALSE equals 0.
ExpressionPtr PrepareEquality(CallSite& call) {
  for (size_t side = 0; side < 2 && call.arguments.size() == 2 && !call.settings.ansi; ++side) {
    const DataType& other = call.arguments[1 - side]->type;
    ExpressionPtr& operand = call.arguments[side];
    if (operand->type.Is(TypeId::kBoolean) && other.IsNumeric()) operand = Coerce(operand, other, call.settings);
  }
  return PrepareComparison(call);
}

ExpressionPtr PrepareInList(CallSite& call) {
  for (ExpressionPtr& item : call.arguments) CoerceStructsByPosition(call.arguments[0], item, call.settings);
  CoerceToCommonType(call.arguments, call.settings, "the values of IN");
  return nullptr;
}

constexpr std::string_view kTwoOrdered = "left ordered, right ordered -> boolean";

constexpr FunctionSpec kPredicateFunctions[] = {
    {.name = "and",
     .summary = "FALSE if any operand is, else NULL if any is, else TRUE.",
     .forms = {{"operands boolean... -> boolean", "{*|AND}"}},
     .prepare = PrepareLogic},
    {.name = "or",
     .summary = "TRUE if any operand is, else NULL if any is, else FALSE.",
     .forms = {{"operands boolean... -> boolean", "{*|OR}"}},
     .prepare = PrepareLogic},
    // The embedded engine uses the next three to fix the order of evaluation where an operand can raise an error.
    {.name = "and then",
     .forms = {{"left boolean, right boolean -> boolean", "CASE WHEN NOT {0} THEN FALSE ELSE {0} AND {1} END"}}},
    {.name = "or else",
     .forms = {{"left boolean, right boolean -> boolean", "CASE WHEN {0} THEN TRUE ELSE {0} OR {1} END"}}},
    // DuckDB moves no condition with a narrowing cast into a subquery, or past other conditions.
    {.name = "kept in place", .forms = {{"condition boolean -> boolean", "CAST(CAST({0} AS TINYINT) AS BOOLEAN)"}}},
    {.name = "not",
     .summary = "The opposite; NULL stays NULL.",
     .forms = {{"operand boolean -> boolean", "NOT {0}"}},
     .prepare = PrepareNegation,
     .display = "(NOT {0})",
     .spark = "(NOT {0})",
     .null_from = NullFrom::kFirstArgument},
    {.name = "=",
     .summary = "Whether the values are equal; also written `==`, and negated as `<>` or `!=`.",
     .forms = {{kTwoOrdered, "{key0} = {key1}"}},
     .prepare = PrepareEquality,
     .display = kInfix,
     .pads_chars = true,
     .null_from = NullFrom::kAnyArgument},
    {.name = "<=>",
     .summary = "As `=`, but NULL equals NULL and nothing else; also written `IS NOT DISTINCT FROM`.",
     .forms = {{kTwoOrdered, "{key0} IS NOT DISTINCT FROM {key1}"}},
     .prepare = PrepareEquality,
     .display = kInfix,
     .pads_chars = true},
    {.name = "equal_null",
     .summary = "The same as `<=>`.",
     .forms = {{.signature = "one any, other any", .definition = "one <=> other"}},
     .pads_chars = true},
    {.name = "<",
     .summary = "Whether the left value is less. NaN is greater than every other number.",
     .forms = {{kTwoOrdered, "{key0} < {key1}"}},
     .prepare = PrepareComparison,
     .display = kInfix,
     .pads_chars = true,
     .null_from = NullFrom::kAnyArgument},
    {.name = "<=",
     .summary = "Whether the left value is less or equal.",
     .forms = {{kTwoOrdered, "{key0} <= {key1}"}},
     .prepare = PrepareComparison,
     .display = kInfix,
     .pads_chars = true,
     .null_from = NullFrom::kAnyArgument},
    {.name = ">",
     .summary = "Whether the left value is greater.",
     .forms = {{kTwoOrdered, "{key0} > {key1}"}},
     .prepare = PrepareComparison,
     .display = kInfix,
     .pads_chars = true,
     .null_from = NullFrom::kAnyArgument},
    {.name = ">=",
     .summary = "Whether the left value is greater or equal.",
     .forms = {{kTwoOrdered, "{key0} >= {key1}"}},
     .prepare = PrepareComparison,
     .display = kInfix,
     .pads_chars = true,
     .null_from = NullFrom::kAnyArgument},
    {.name = "between",
     .summary = "Whether the value is within both bounds: `value BETWEEN low AND high`.",
     .forms = {{.signature = "value any, low any, high any", .definition = "value >= low AND value <= high"}},
     .null_from = NullFrom::kFirstArgument},
    {.name = "in",
     .summary = "Whether the value equals any item: `value IN (items)`. NULL if it equals none and one is NULL.",
     .forms = {{"value ordered, items ordered... -> boolean", "{key0} IN ({key1*})"}},
     .prepare = PrepareInList,
     .display = "({0} IN ({1*}))",
     .pads_chars = true,
     .null_from = NullFrom::kFirstArgument},
    {.name = "isnull",
     .summary = "Whether the value is NULL; also written `IS NULL`.",
     .forms = {{"value any -> boolean", "{0} IS NULL"}},
     .display = "({0} IS NULL)"},
    {.name = "isnotnull",
     .summary = "Whether the value is not NULL; also written `IS NOT NULL`.",
     .forms = {{"value any -> boolean", "{0} IS NOT NULL"}},
     .display = "({0} IS NOT NULL)"},
    {.name = "isnan",
     .summary = "Whether the value is NaN; FALSE for NULL.",
     .forms = {{"value floating -> boolean", "coalesce(isnan({0}), FALSE)"}}},
};

}  // namespace

FunctionTable PredicateFunctions() { return kPredicateFunctions; }

}  // namespace mlv::plan
