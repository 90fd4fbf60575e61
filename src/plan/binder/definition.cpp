#include "plan/binder/definition.h"

#include "plan/binder/expression_binder.h"
#include "sql/parser.h"

namespace mlv::plan {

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
    return RequireBoundedSize(
        ExpressionBinder(environment, {.name = "this function", .scope = &scope}).Bind(*definition));
  } catch (const Error& error) {
    // The error's position is dropped, because it points into the definition, which the user never saw.
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
}

}  // namespace mlv::plan
