#include "plan/functions/resolve.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/definition.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/registry.h"
#include "plan/functions/type_matcher.h"

namespace mlv::plan {
namespace {

/// A form that takes the arguments.
struct Candidate {
  const FunctionForm* form;
  TypeMatcher matcher;
  std::vector<DataType> targets;
  size_t casts = 0;
};

size_t LambdaSize(const TypePattern& pattern) {
  return pattern.kind == TypePattern::Kind::kLambda ? pattern.children.size() - 1 : 0;
}

std::optional<Candidate> TryForm(const FunctionForm& form, const CallSite& call) {
  const Signature& signature = SignatureOf(form);
  if (!signature.Takes(call.arguments.size())) return std::nullopt;
  Candidate candidate{.form = &form, .matcher = TypeMatcher(call.settings)};
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const TypePattern& pattern = signature.ParameterAt(index).type;
    const ExpressionPtr& argument = call.arguments[index];
    if (LambdaSize(pattern) != (argument ? 0 : call.lambda_sizes[index])) return std::nullopt;
    if (argument && !candidate.matcher.Observe(pattern, argument->type)) return std::nullopt;
  }
  for (const ExpressionPtr& argument : call.arguments) {
    const TypePattern& pattern = signature.ParameterAt(candidate.targets.size()).type;
    const std::optional<DataType> target = argument ? candidate.matcher.Target(pattern, argument->type) : DataType();
    if (!target) return std::nullopt;
    if (argument && *target != argument->type && !argument->type.Is(TypeId::kNull)) ++candidate.casts;
    candidate.targets.push_back(*target);
  }
  return candidate;
}

std::string DescribeArguments(const CallSite& call) {
  std::vector<std::string> types;
  for (const ExpressionPtr& argument : call.arguments) types.push_back(argument ? argument->type.ToSql() : "a lambda");
  return fmt::format("({})", fmt::join(types, ", "));
}

[[noreturn]] void ThrowNoForm(const CallSite& call) {
  constexpr size_t kMostFormsShown = 6;
  std::vector<std::string> usages;
  bool takes_count = false;
  for (const FunctionForm& form : call.function->forms) {
    takes_count = takes_count || SignatureOf(form).Takes(call.arguments.size());
    usages.push_back(fmt::format("({})", Trim(form.signature.substr(0, form.signature.rfind("->")))));
  }
  const std::string given =
      takes_count ? DescribeArguments(call) : Counted(static_cast<long long>(call.arguments.size()), "argument");
  throw Error({.code = takes_count ? ErrorCode::kTypeMismatch : ErrorCode::kWrongArgumentCount,
               .message = fmt::format("{} does not take {}", Quote(call.name), given),
               .hint = usages.size() > kMostFormsShown ? "" : fmt::format("It takes {}.", fmt::join(usages, " or "))});
}

Candidate ChooseForm(const CallSite& call) {
  std::optional<Candidate> best;
  for (const FunctionForm& form : call.function->forms) {
    std::optional<Candidate> candidate = TryForm(form, call);
    if (candidate && (!best || candidate->casts < best->casts)) best.emplace(std::move(*candidate));
    if (best && best->casts == 0) break;
  }
  if (!best) ThrowNoForm(call);
  return std::move(*best);
}

ExpressionPtr BindLambdaArgument(const CallSite& call, size_t index, const TypePattern& pattern, Candidate& chosen) {
  std::vector<DataType> parameters;
  parameters.reserve(LambdaSize(pattern));
  for (size_t parameter = 0; parameter < LambdaSize(pattern); ++parameter) {
    parameters.push_back(chosen.matcher.Instantiate(pattern.children[parameter], chosen.targets));
  }
  const ExpressionPtr lambda = call.bind_lambda(index, parameters);
  const TypePattern& result = pattern.children.back();
  const std::optional<DataType> target =
      chosen.matcher.Observe(result, lambda->type) ? chosen.matcher.Target(result, lambda->type) : std::nullopt;
  if (!target) ThrowBadArguments(call, "its lambda cannot give " + lambda->type.ToSql());
  return MakeExpression(lambda->node, *target, {Coerce(lambda->children[0], *target, call.settings)});
}

void FitArguments(CallSite& call, Candidate& chosen) {
  const Signature& signature = SignatureOf(*chosen.form);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Parameter& parameter = signature.ParameterAt(index);
    ExpressionPtr& argument = call.arguments[index];
    argument = argument ? Coerce(argument, chosen.targets[index], call.settings)
                        : BindLambdaArgument(call, index, parameter.type, chosen);
    if (parameter.is_constant && !IsConstant(argument)) {
      ThrowBadArguments(call, fmt::format("its argument {} must be a constant", Quote(parameter.name)));
    }
  }
  for (size_t index = call.arguments.size(); index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    const ExpressionPtr value = BindDefinition(parameter.default_sql, {}, call.settings);
    call.arguments.push_back(Coerce(value, chosen.matcher.Target(parameter.type, value->type).value(), call.settings));
  }
  call.result = chosen.matcher.Instantiate(signature.result, TypesOf(call.arguments));
}

ExpressionPtr ExpandDefinition(const CallSite& call, const FunctionForm& form) {
  std::vector<DefinitionArgument> arguments;
  for (const Parameter& parameter : SignatureOf(form).parameters) {
    arguments.push_back({.name = parameter.name, .value = call.arguments.at(arguments.size())});
  }
  return BindDefinition(form.definition, arguments, call.settings);
}

}  // namespace

const Signature& SignatureOf(const FunctionForm& form) {
  static std::mutex mutex;
  static std::map<const FunctionForm*, Signature> signatures;
  const std::scoped_lock lock(mutex);
  const auto found = signatures.find(&form);
  return found != signatures.end() ? found->second : signatures[&form] = ParseSignature(form.signature);
}

void ThrowBadArguments(const CallSite& call, std::string_view reason) {
  throw Error(ErrorCode::kTypeMismatch,
              fmt::format("{} does not take {}: {}", Quote(call.name), DescribeArguments(call), reason));
}

ExpressionPtr RequireOrderedArgument(CallSite& call) {
  if (!IsOrdered(call.arguments[0]->type)) ThrowBadArguments(call, "values of this type have no order");
  return nullptr;
}

ExpressionPtr ResolveCall(CallSite call) {
  const FunctionSpec& function = *call.function;
  const bool has_lambda = std::ranges::find(call.arguments, nullptr) != call.arguments.end();
  if (function.prepare != nullptr && !has_lambda) {
    if (ExpressionPtr replacement = function.prepare(call)) return replacement;
  }
  Candidate chosen = ChooseForm(call);
  const FunctionForm& form = *chosen.form;
  FitArguments(call, chosen);
  if (form.refine != nullptr) {
    if (ExpressionPtr replacement = form.refine(call)) return replacement;
  }
  if (!form.definition.empty()) return ExpandDefinition(call, form);

  Call resolved{.function = &function, .form = &form, .settings = call.settings};
  if (function.kind != FunctionKind::kAggregate && function.kind != FunctionKind::kWindow) {
    return MakeExpression(std::move(resolved), call.result, std::move(call.arguments));
  }
  AggregateCall aggregate{.call = std::move(resolved),
                          .argument_count = call.arguments.size(),
                          .distinct = call.distinct,
                          .ignore_nulls = call.ignore_nulls};
  return MakeExpression(std::move(aggregate), call.result, std::move(call.arguments));
}

ExpressionPtr MakeCall(std::string_view name, Expressions arguments, const Settings& settings) {
  const FunctionSpec* function = FindFunction(name);
  if (function == nullptr) ThrowInternal(fmt::format("there is no function {}", name));
  return ResolveCall({.function = function, .name = name, .settings = settings, .arguments = std::move(arguments)});
}

ExpressionPtr MakeStruct(const Schema& fields, const std::function<ExpressionPtr(size_t index)>& value_of) {
  Expressions arguments;
  for (size_t index = 0; index < fields.size(); ++index) {
    arguments.push_back(MakeString(fields[index].name));
    arguments.push_back(value_of(index));
  }
  return MakeCall("named_struct", std::move(arguments));
}

ExpressionPtr CallWithLambda(std::string_view name, const ExpressionPtr& collection, size_t position,
                             const std::function<ExpressionPtr(const ExpressionPtr&)>& body) {
  const auto bind_lambda = [&](size_t, const std::vector<DataType>& types) {
    Columns parameters;
    for (const DataType& type : types) parameters.push_back(NewColumn("part", type));
    const ExpressionPtr result = body(MakeReference(parameters[position]));
    return MakeExpression(Lambda{std::move(parameters)}, result->type, {result});
  };
  return ResolveCall({.function = FindFunction(name),
                      .name = name,
                      .arguments = {collection, nullptr},
                      .lambda_sizes = {0, collection->type.fields().size()},
                      .bind_lambda = bind_lambda});
}

}  // namespace mlv::plan
