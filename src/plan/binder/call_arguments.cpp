#include "plan/binder/call_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/functions/signature.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

/// Puts the call's arguments in the signature's order, and fills gaps with defaults. Returns nothing if a name is
/// unknown or repeated, or if a gap has no default.
std::optional<std::vector<ast::ExpressionPtr>> TryOrderArguments(const ast::Call& call, const Signature& signature) {
  const size_t unnamed = call.arguments.size() - call.argument_names.size();
  std::vector<ast::ExpressionPtr> ordered = call.arguments;
  ordered.resize(unnamed);
  for (size_t index = unnamed; index < call.arguments.size(); ++index) {
    const std::string& name = call.argument_names[index - unnamed].name;
    const auto parameter = std::ranges::find_if(signature.parameters,
                                                [&](const Parameter& one) { return EqualsIgnoreCase(one.name, name); });
    if (parameter == signature.parameters.end()) return std::nullopt;
    const auto place = static_cast<size_t>(parameter - signature.parameters.begin());
    ordered.resize(std::max(ordered.size(), place + 1));
    if (ordered[place]) return std::nullopt;
    ordered[place] = call.arguments[index];
  }
  for (size_t place = 0; place < ordered.size(); ++place) {
    if (ordered[place]) continue;
    if (signature.parameters[place].default_sql.empty()) return std::nullopt;
    ordered[place] = sql::ParseExpression(signature.parameters[place].default_sql);
  }
  return ordered;
}

ast::Call WithArgumentsInOrder(ast::Call call, const FunctionSpec& function) {
  std::vector<std::string> names;
  for (const FunctionForm& form : function.forms) {
    const Signature signature = ParseSignature(form.signature);
    if (auto ordered = TryOrderArguments(call, signature)) {
      call.arguments = *std::move(ordered);
      call.argument_names.clear();
      return call;
    }
    names.clear();
    for (const Parameter& parameter : signature.parameters) names.emplace_back(parameter.name);
  }
  throw Error({.code = ErrorCode::kWrongArgumentCount,
               .message = fmt::format("the names of these arguments do not fit {}", Quote(call.name)),
               .hint = names.empty() ? "" : fmt::format("Its parameters are {}.", QuoteAll(names))});
}

std::optional<ast::Call> WithLambdas(const ast::Call& call, const FunctionSpec& function) {
  for (const FunctionForm& form : function.forms) {
    if (form.signature.find("=>") == std::string_view::npos) continue;
    const Signature signature = ParseSignature(form.signature);
    if (signature.parameters.size() != call.arguments.size()) continue;
    std::optional<ast::Call> changed;
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const TypePattern& pattern = signature.parameters[index].type;
      const ast::ExpressionPtr& body = call.arguments[index];
      if (pattern.kind != TypePattern::Kind::kLambda || std::holds_alternative<ast::Lambda>(body->node)) continue;
      if (!changed) changed = call;
      // The lambda's parameters get empty names, so that they hide no column.
      const ast::Lambda lambda{.parameters = std::vector<ast::Identifier>(pattern.children.size() - 1), .body = body};
      changed->arguments[index] = std::make_shared<const ast::Expression>(lambda, body->position);
    }
    return changed;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ast::Call> WithPlainArguments(const ast::Call& call, const FunctionSpec& function) {
  if (call.argument_names.empty()) return WithLambdas(call, function);
  const ast::Call ordered = WithArgumentsInOrder(call, function);
  return WithLambdas(ordered, function).value_or(ordered);
}

}  // namespace mlv::plan
