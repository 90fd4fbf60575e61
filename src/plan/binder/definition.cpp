#include "plan/binder/definition.h"

#include "plan/binder/expression_binder.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

/// Passes a random argument through a lambda if the definition repeats it, so that all its uses see one value.
ExpressionPtr WithOneDraw(const ExpressionPtr& body, const ExpressionPtr& argument) {
  int uses = 0;
  const auto is_repeat = [&](const Expression& part) { return &part == argument.get() && ++uses > 1; };
  const auto is_aggregate = [](const Expression& part) { return part.As<AggregateCall>() != nullptr; };
  if (argument->As<Literal>() != nullptr || argument->As<ColumnReference>() != nullptr || !AnyOf(body, is_repeat) ||
      VolatilityOf(argument) != Volatility::kRandom || HasSubquery(body) || AnyOf(body, is_aggregate))
    return body;
  const auto with_value = [&](const ExpressionPtr& value) {
    return Rewrite(body, [&](const ExpressionPtr& part) { return part == argument ? value : nullptr; });
  };
  return MakeCall("[]", {CallWithLambda("transform", MakeCall("array", {argument}), 0, with_value), MakeInt(0)});
}

}  // namespace

ExpressionPtr BindDefinition(std::string_view sql, const std::vector<DefinitionArgument>& arguments,
                             const Settings& settings) {
  Names names;
  for (const DefinitionArgument& argument : arguments) {
    names.push_back({.name = std::string(argument.name), .value = argument.value});
  }
  const Scope scope{.names = &names};
  const BindContext context{.settings = settings};
  const Environment environment{.context = &context, .is_definition = true};
  const ast::ExpressionPtr definition = sql::ParseExpression(sql);
  try {
    ExpressionPtr body =
        RequireBoundedSize(ExpressionBinder(environment, {.name = "this function", .scope = &scope}).Bind(*definition));
    for (const DefinitionArgument& argument : arguments) body = WithOneDraw(body, argument.value);
    return body;
  } catch (const Error& error) {
    // The error's position is dropped, because it points into the definition, which the user never saw.
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
}

}  // namespace mlv::plan
