#include "base/text.h"
#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr PrepareAlternatives(CallSite& call) {
  CoerceToCommonType(call.arguments, call.settings, "the arguments of " + Quote(call.name));
  return nullptr;
}

ExpressionPtr PrepareExtremes(CallSite& call) {
  const DataType type = CoerceToCommonType(call.arguments, call.settings, "the arguments of " + Quote(call.name),
                                           StringPromotion::kRefused);
  if (!IsOrdered(type)) ThrowBadArguments(call, "values of this type have no order");
  return nullptr;
}

constexpr FunctionSpec kConditionalFunctions[] = {
    {.name = "coalesce",
     .summary = "The first value that is not NULL.",
     .forms = {{"values any... -> $0", "coalesce({*})"}},
     .prepare = PrepareAlternatives},
    {.name = "nvl",
     .aliases = "ifnull",
     .summary = "The value, or the fallback if it is NULL.",
     .forms = {{.signature = "value any, fallback any", .definition = "coalesce(value, fallback)"}}},
    {.name = "nvl2",
     .summary = "The second argument if the first is not NULL, and otherwise the third.",
     .forms = {{.signature = "value any, present any, absent any",
                .definition = "if(value IS NOT NULL, present, absent)"}}},
    {.name = "if",
     .summary = "The result if the condition is TRUE, and otherwise the fallback.",
     .forms = {{.signature = "condition boolean, result T, fallback T",
                .definition = "CASE WHEN condition THEN result ELSE fallback END"}},
     .display = "(IF({*}))"},
    {.name = "nullif",
     .summary = "NULL if the two are equal, and otherwise the first.",
     .forms = {{.signature = "value any, unwanted any", .definition = "if(value = unwanted, NULL, value)"}}},
    {.name = "nullifzero",
     .summary = "NULL if the value is zero, and otherwise the value.",
     .forms = {{.signature = "value any", .definition = "nullif(value, 0)"}}},
    {.name = "zeroifnull",
     .summary = "Zero if the value is NULL, and otherwise the value.",
     .forms = {{.signature = "value any", .definition = "coalesce(value, 0)"}}},
    {.name = "nanvl",
     .summary = "The value, or the fallback if it is NaN.",
     .forms = {{.signature = "value floating, fallback floating", .definition = "if(isnan(value), fallback, value)"}}},
    {.name = "greatest",
     .summary = "The greatest of the values that are not NULL.",
     .forms = {{"first nested, others nested... -> $0", "@greatest"},
               {"first floating, others floating... -> $0", "@greatest"},
               {"first ordered, others ordered... -> $0", "greatest({*})"}},
     .prepare = PrepareExtremes},
    {.name = "least",
     .summary = "The least of the values that are not NULL.",
     .forms = {{"first nested, others nested... -> $0", "@least"},
               {"first floating, others floating... -> $0", "@least"},
               {"first ordered, others ordered... -> $0", "least({*})"}},
     .prepare = PrepareExtremes},
};

}  // namespace

FunctionTable ConditionalFunctions() { return kConditionalFunctions; }

}  // namespace mlv::plan
