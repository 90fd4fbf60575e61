#include "plan/binder/user_functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/definition.h"
#include "plan/functions/registry.h"
#include "plan/volatility.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

ExpressionPtr ConvertedTo(const DataType& type, const ExpressionPtr& value, const Settings& settings) {
  // A literal is cast even to its own type, since beside a decimal it would count only its own digits.
  if (value->type == type && value->As<Literal>() == nullptr) return value;
  return BindDefinition(fmt::format("CAST(value AS {})", type.ToSql()), {{"value", value}}, settings);
}

/// A function's body with its parameters in scope.
class FunctionBody {
 public:
  FunctionBody(const ast::Query& definition, const Expressions& arguments, const Environment& environment)
      : definition_(definition), function_(definition.function.value()), environment_(environment) {
    for (const ast::Parameter& parameter : function_.parameters) {
      const ExpressionPtr& given = arguments[names_.size()];
      const ExpressionPtr value =
          given ? ConvertedTo(parameter.type, given, environment.settings()) : DefaultOf(parameter);
      names_.push_back({.qualifier = {function_.name.parts.back()}, .name = parameter.name.name, .value = value});
    }
  }

  ExpressionPtr DefaultOf(const ast::Parameter& parameter) const {
    const ExpressionPtr value = ExpressionBinder(environment_, {.name = "DEFAULT"}).Bind(*parameter.default_value);
    return BindAt(parameter.default_value->position,
                  [&] { return ConvertedTo(parameter.type, value, environment_.settings()); });
  }

  ExpressionPtr BindValue() const {
    ExpressionPtr value =
        ExpressionBinder(environment_, {.name = "a function", .scope = &scope_}).Bind(*function_.value);
    if (function_.type)
      value = BindAt(function_.value->position,
                     [&] { return ConvertedTo(*function_.type, value, environment_.settings()); });
    return RequireBoundedSize(value);
  }

  PlanPtr BindRows() const {
    PlanPtr rows = environment_.bind_query(*std::get<ast::QueryPtr>(definition_.body), environment_.Within(&scope_));
    const Schema& columns = function_.columns;
    if (columns.empty()) return rows;
    if (columns.size() != rows->columns.size())
      throw Error(ErrorCode::kColumnCountMismatch,
                  fmt::format("the function declares {}, but its query gives {}",
                              Counted(std::ssize(columns), "column"), rows->columns.size()));
    Expressions values;
    for (const Column& column : rows->columns)
      values.push_back(ConvertedTo(columns[values.size()].type, MakeReference(column), environment_.settings()));
    return MakeProject(std::move(rows), std::move(values), FieldNames(columns));
  }

 private:
  const ast::Query& definition_;
  const ast::Function& function_;
  const Environment& environment_;
  Names names_;
  Scope scope_{.names = &names_};
};

std::optional<InlineView> FindUserFunction(const ast::Call& call, const Environment& environment) {
  Catalog* catalog = environment.context->catalog;
  if (catalog == nullptr || IsBuiltIn(call.name)) return std::nullopt;
  try {
    auto found =
        catalog->Resolve({.name = ViewOfCall(call.name), .default_schema = environment.context->default_schema});
    auto* view = std::get_if<InlineView>(&found);
    if (view != nullptr && sql::IsFunctionText(view->query)) return std::move(*view);
  } catch (const Error& error) {
    using enum ErrorCode;
    if (error.code() != kTableNotFound && error.code() != kInvalidName && error.code() != kLakeNotFound) throw;
  }
  return std::nullopt;
}

/// Binds the call's arguments, and returns one for each parameter in order, with null where the default applies.
Expressions MatchArguments(const ast::Call& call, const ast::Function& function, const ExpressionBinder& binder) {
  const std::vector<ast::Parameter>& parameters = function.parameters;
  const auto refuse = [&](const std::string& fault) {
    std::vector<std::string> listed;
    listed.reserve(parameters.size());
    for (const ast::Parameter& parameter : parameters)
      listed.push_back(parameter.name.name + " " + parameter.type.ToSql());
    throw Error({.code = ErrorCode::kWrongArgumentCount,
                 .message = fmt::format("{} {}", Quote(call.name), fault),
                 .hint = fmt::format("It takes ({}).", fmt::join(listed, ", "))});
  };
  if (call.distinct || call.filter || call.over || call.ignore_nulls || !call.within_group.empty())
    throw Error(ErrorCode::kInvalidQuery, Quote(call.name) + " is neither an aggregate nor a window function");
  const size_t unnamed = call.arguments.size() - call.argument_names.size();
  if (unnamed > parameters.size()) refuse("is given " + Counted(std::ssize(call.arguments), "argument"));
  Expressions arguments(parameters.size());
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const std::string& name = index < unnamed ? parameters[index].name.name : call.argument_names[index - unnamed].name;
    const auto parameter = std::ranges::find_if(
        parameters, [&](const ast::Parameter& one) { return EqualsIgnoreCase(one.name.name, name); });
    if (parameter == parameters.end()) refuse("has no parameter " + Quote(name));
    ExpressionPtr& argument = arguments[static_cast<size_t>(parameter - parameters.begin())];
    if (argument) refuse(fmt::format("is given {} twice", Quote(name)));
    argument = binder.Bind(*call.arguments[index]);
    // The conversion is tried here first, so that its error points into the caller's text and not the function's.
    BindAt(call.arguments[index]->position, [&] { return ConvertedTo(parameter->type, argument, binder.settings()); });
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (!arguments[index] && !parameters[index].default_value)
      refuse("needs an argument for " + Quote(parameters[index].name.name));
  }
  return arguments;
}

/// Refuses a random argument that the body `value` may use twice, since each use would draw another value. `value` is
/// null for a table function, which takes no random argument.
void RefuseRepeatedDraws(const Expressions& arguments, const ExpressionPtr& value) {
  for (const ExpressionPtr& argument : arguments) {
    if (!argument || VolatilityOf(argument) != Volatility::kRandom) continue;
    int uses = 0;
    if (value && !AnyOf(value, [&](const Expression& part) {
          return part.As<Subquery>() != nullptr || part.As<Lambda>() != nullptr ||
                 (&part == argument.get() && ++uses > 1);
        }))
      continue;
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "a random argument that the function may use more than once is not supported",
                 .hint = "Make it a column in a subquery, and pass that."});
  }
}

/// Binds a call by running the method `bind` on the function's body. Returns null if there is no such function.
template <typename Result>
Result BindCallOf(const ast::Call& call, const ExpressionBinder& binder, Result (FunctionBody::*bind)() const) {
  const Environment& outer = binder.environment();
  const std::optional<InlineView> view = FindUserFunction(call, outer);
  if (!view) return nullptr;
  const ast::QueryPtr definition = sql::ParseQuery(view->query);
  const ast::Function& function = definition->function.value();
  constexpr bool kWantsValue = std::is_same_v<Result, ExpressionPtr>;
  if (kWantsValue != (function.value != nullptr))
    throw Error(ErrorCode::kInvalidQuery,
                fmt::format("{} gives {}", Quote(call.name),
                            kWantsValue ? "a table, so it belongs in FROM" : "a value, so it cannot stand in FROM"));
  const Expressions arguments = MatchArguments(call, function, binder);
  outer.views->CountCall();
  const BindContext context = ContextWithin(*view, outer);
  const Environment inner = outer.WithinView(context);
  Result result;
  try {
    result = (FunctionBody(*definition, arguments, inner).*bind)();
  } catch (Error& error) {
    error.Locate(view->query, "function " + call.name);
    throw;
  }
  if constexpr (kWantsValue) {
    RefuseRepeatedDraws(arguments, result);
  } else {
    RefuseRepeatedDraws(arguments, nullptr);
  }
  return result;
}

}  // namespace

bool IsBuiltIn(const std::string& name) {
  const FunctionSpec* function = FindFunction(name);
  return (function != nullptr && !function->summary.empty()) || name == "range" || name == "rejected_rows" ||
         name == "table_changes";
}

ast::QualifiedName ViewOfCall(const std::string& name) {
  const std::vector<std::string_view> parts = Split(name, '.');
  return sql::NameOfFunction({.parts = {parts.begin(), parts.end()}});
}

ExpressionPtr TryBindUserFunction(const ast::Call& call, const ExpressionBinder& binder) {
  return BindCallOf(call, binder, &FunctionBody::BindValue);
}

PlanPtr TryBindUserTableFunction(const ast::Call& call, const ExpressionBinder& binder) {
  return BindCallOf(call, binder, &FunctionBody::BindRows);
}

PlanPtr BindFunctionAlone(const ast::Query& definition, const Environment& environment) {
  const ast::Function& function = definition.function.value();
  Expressions arguments;
  for (const ast::Parameter& parameter : function.parameters) arguments.push_back(MakeNull(parameter.type));
  Environment inner = environment;
  inner.outermost = nullptr;
  const FunctionBody body(definition, arguments, inner);
  for (const ast::Parameter& parameter : function.parameters) {
    if (parameter.default_value) body.DefaultOf(parameter);
  }
  return function.value ? MakeProject(MakeValues({}, {Row()}), {body.BindValue()}, {"value"}) : body.BindRows();
}

}  // namespace mlv::plan
