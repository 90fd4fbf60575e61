#include "plan/binder/call_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/call_arguments.h"
#include "plan/binder/star.h"
#include "plan/binder/window_binder.h"
#include "plan/constant.h"
#include "plan/declared_text.h"
#include "plan/functions/registry.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

const FunctionSpec& RequireFunction(const std::string& name, const Environment& environment) {
  const FunctionSpec* function = FindFunction(name);
  if (function != nullptr && (!function->summary.empty() || environment.is_definition || environment.is_internal_query))
    return *function;
  if (name.starts_with("ai_") || name == "vector_search")
    ThrowUnsupported(fmt::format("the function {}, which calls a service of Databricks,", Quote(name)));
  throw Error({.code = ErrorCode::kUnresolvedFunction,
               .message = fmt::format("the function {} is unknown or not supported", Quote(name)),
               .hint = SuggestNames(name, FunctionNames())});
}

void CheckModifiers(const ast::Call& call, const FunctionSpec& function) {
  const bool is_aggregate = function.kind == FunctionKind::kAggregate;
  const auto refuse_if = [&](bool is_wrong, std::string_view problem) {
    if (is_wrong) throw Error(ErrorCode::kInvalidQuery, fmt::format("{} {}", Quote(call.name), problem));
  };
  refuse_if(call.distinct && !is_aggregate, "does not take DISTINCT");
  refuse_if(call.filter && !is_aggregate, "does not take FILTER");
  refuse_if(call.ignore_nulls && !function.has_null_treatment, "does not take IGNORE NULLS or RESPECT NULLS");
  refuse_if(!call.within_group.empty() && !function.has_order, "does not take WITHIN GROUP");
  refuse_if(call.over && !is_aggregate && function.kind != FunctionKind::kWindow, "does not take OVER");
  refuse_if(!call.over && function.kind == FunctionKind::kWindow, "needs OVER");
  if (function.name == "count" && call.arguments.empty()) {
    throw Error(
        {.code = ErrorCode::kWrongArgumentCount, .message = "`count` needs an argument", .hint = "Write count(*)."});
  }
}

ExpressionPtr BindLambda(const ast::Lambda& lambda, const std::vector<DataType>& types,
                         const ExpressionBinder& binder) {
  Columns parameters;
  for (const DataType& type : types) parameters.push_back(NewColumn(lambda.parameters[parameters.size()].name, type));
  const Names names = NamesOfColumns(parameters);
  const Scope scope{.names = &names, .next = binder.clause().scope};
  const ExpressionPtr body = binder.InScope(&scope).Bind(*lambda.body);
  if (HasSubquery(body)) ThrowUnsupported("a subquery inside a lambda", lambda.body->position);
  return MakeExpression(Lambda{std::move(parameters)}, body->type, {body});
}

std::string StructFieldName(const ast::Expression& argument, size_t index) {
  if (const auto* alias = std::get_if<ast::Alias>(&argument.node)) return alias->names[0].name;
  if (const auto* column = std::get_if<ast::ColumnReference>(&argument.node)) return column->parts.back();
  if (const auto* access = std::get_if<ast::FieldAccess>(&argument.node)) return access->field.name;
  const auto* item = std::get_if<ast::Subscript>(&argument.node);
  const auto* key = item != nullptr ? std::get_if<ast::Literal>(&item->index->node) : nullptr;
  return key != nullptr && key->type.Is(TypeId::kString) ? key->value.text() : fmt::format("col{}", index + 1);
}

/// `struct(a, b AS c)` names its fields by how its arguments are written, so it is `named_struct('a', a, 'c', b)`.
ExpressionPtr BindStruct(const ast::Call& call, const ExpressionBinder& binder) {
  Names fields;
  for (const ast::ExpressionPtr& argument : call.arguments) {
    if (std::holds_alternative<ast::Star>(argument->node)) {
      Append(fields, ExpandStar(*argument, binder));
      continue;
    }
    const auto* alias = std::get_if<ast::Alias>(&argument->node);
    const ExpressionPtr value = binder.Bind(alias != nullptr ? *alias->operand : *argument);
    fields.push_back({.name = StructFieldName(*argument, fields.size()), .value = value});
  }
  return StructOfNames(fields, binder.settings());
}

/// Whether the call's CHAR operands are padded to one length. Spark does not pad for IN with a constant on its left.
bool PadsChars(const CallSite& call) {
  if (!call.function->pads_chars || !call.lambda_sizes.empty() || call.arguments.empty()) return false;
  return call.function->name != "in" || !IsConstant(call.arguments[0]);
}

/// Refuses `*` as an operand of an operator, and where the function or its DISTINCT is left with nothing to work on.
void RequireRoomForStar(const CallSite& call) {
  const auto takes_one = [](const FunctionForm& form) { return SignatureOf(form).Takes(1); };
  const bool is_operator = call.function->name.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  if (is_operator) throw Error(ErrorCode::kInvalidQuery, fmt::format("{} does not take *", Quote(call.name)));
  if (call.arguments.empty() && (call.distinct || std::ranges::none_of(call.function->forms, takes_one)))
    throw Error(ErrorCode::kWrongArgumentCount, fmt::format("the * in {} leaves no column", Quote(call.name)));
}

/// Refuses `count(t.*)`, as Spark does, since people mean it to count rows and it would skip each row with a NULL.
void RefuseCountOfTable(const ast::Call& call, const ExpressionBinder& binder) {
  if (call.name != "count" || call.arguments.size() != 1) return;
  const std::vector<std::string>& qualifier = std::get<ast::Star>(call.arguments[0]->node).qualifier;
  const auto is_of_table = [&](const Name& name) { return HasQualifier(name, qualifier); };
  if (qualifier.size() != 1 || std::ranges::none_of(ExpandStar(*call.arguments[0], binder), is_of_table)) return;
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = "`count` does not take the * of a table",
               .hint = "Write count(*) for all rows, or count a column that is NULL in the rows to leave out."});
}

ExpressionPtr BindArgumentsAndResolve(const ast::Call& call, const FunctionSpec& function,
                                      const ExpressionBinder& binder) {
  if (const std::optional<ast::Call> plain = WithPlainArguments(call, function))
    return BindArgumentsAndResolve(*plain, function, binder);
  CallSite site{.function = &function,
                .name = call.name,
                .settings = binder.settings(),
                .distinct = call.distinct,
                .ignore_nulls = call.ignore_nulls.value_or(false)};
  std::map<size_t, const ast::Lambda*> lambdas;
  for (const ast::ExpressionPtr& argument : call.arguments) {
    if (const auto* lambda = std::get_if<ast::Lambda>(&argument->node)) {
      lambdas[site.arguments.size()] = lambda;
      site.lambda_sizes.resize(site.arguments.size());
      site.lambda_sizes.push_back(lambda->parameters.size());
      site.arguments.emplace_back();
    } else if (!std::holds_alternative<ast::Star>(argument->node)) {
      site.arguments.push_back(binder.Bind(*argument));
    } else if (!CountsRows(call)) {
      RefuseCountOfTable(call, binder);
      for (const Name& name : ExpandStar(*argument, binder)) site.arguments.push_back(name.value);
      RequireRoomForStar(site);
    }
  }
  if (!binder.environment().is_definition && PadsChars(site)) site.arguments = PadForComparison(site.arguments);
  site.bind_lambda = [&](size_t index, const std::vector<DataType>& types) {
    return BindLambda(*lambdas.at(index), types, binder);
  };
  return ResolveCall(std::move(site));
}

/// Binds `arrays_zip(a, b)`, whose structs name their fields after its column arguments, here `a` and `b`.
ExpressionPtr BindArraysZip(const ast::Call& call, const FunctionSpec& function, const ExpressionBinder& binder) {
  const ExpressionPtr zipped = BindArgumentsAndResolve(call, function, binder);
  Schema fields = zipped->type.element().fields();
  size_t index = 0;
  const auto name_next = [&](const std::string& name) {
    if (FindField(fields, name)) ThrowUnsupported("a struct with two fields called " + Quote(name));
    fields.at(index++).name = name;
  };
  for (const ast::ExpressionPtr& argument : call.arguments) {
    if (std::holds_alternative<ast::Star>(argument->node)) {
      for (const Name& name : ExpandStar(*argument, binder)) name_next(name.name);
    } else if (std::holds_alternative<ast::ColumnReference>(argument->node) ||
               std::holds_alternative<ast::FieldAccess>(argument->node)) {
      name_next(StructFieldName(*argument, index));
    } else {
      ++index;
    }
  }
  return MakeExpression(zipped->node, DataType::Array(DataType::Struct(std::move(fields))), zipped->children);
}

/// Applies `modify` to each aggregate call in the expression. A call such as corr expands to several.
ExpressionPtr ModifyAggregates(const ExpressionPtr& expression,
                               const std::function<void(AggregateCall&, Expressions&)>& modify) {
  return Rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->As<AggregateCall>() == nullptr) return nullptr;
    AggregateCall call = *part->As<AggregateCall>();
    Expressions children = part->children;
    modify(call, children);
    return MakeExpression(std::move(call), part->type, std::move(children));
  });
}

/// Finds the internal function, such as "mode ascending", for an aggregate that takes its values from the key of WITHIN
/// GROUP. Returns null for any other call.
const FunctionSpec* FindFunctionOverKey(const ast::Call& call) {
  if (call.within_group.empty()) return nullptr;
  return FindFunction(call.name + (call.within_group[0].descending ? " descending" : " ascending"));
}

/// Returns the sort key in the form in which the aggregate collects it, since distinct values can be sorted only by
/// themselves. listagg collects binary values as hexadecimal text, which sorts the same way.
ExpressionPtr AsCollected(const ExpressionPtr& key, const Expressions& arguments) {
  const bool is_collected =
      key->type.Is(TypeId::kBinary) && IsCallOf(*arguments[0], "hex") && AreEquivalent(arguments[0]->children[0], key);
  return is_collected ? arguments[0] : key;
}

/// Binds an aggregate with its DISTINCT, WITHIN GROUP and FILTER, but without its OVER.
ExpressionPtr BindAggregateBody(const ast::Call& call, const FunctionSpec& function, const ExpressionBinder& binder) {
  if (const FunctionSpec* over_key = FindFunctionOverKey(call)) {
    if (call.distinct || call.within_group.size() > 1) {
      throw Error(ErrorCode::kInvalidQuery, Quote(call.name) + " takes one key in WITHIN GROUP, and no DISTINCT");
    }
    ast::Call plain = call;
    plain.arguments.insert(plain.arguments.begin(), call.within_group[0].expression);
    plain.within_group.clear();
    return BindAggregateBody(plain, *over_key, binder);
  }
  ExpressionPtr result = BindArgumentsAndResolve(call, function, binder);
  result = ModifyAggregates(result, [&](AggregateCall& aggregate, Expressions& children) {
    if (aggregate.call.function->kind == FunctionKind::kAggregate && call.distinct) aggregate.distinct = true;
    for (const ast::SortItem& item : call.within_group) {
      children.push_back(AsCollected(binder.Bind(*item.expression), children));
      if (aggregate.distinct && !AreEquivalent(children.back(), children[0])) {
        throw Error(ErrorCode::kInvalidQuery, "with DISTINCT, WITHIN GROUP can order only by the values themselves");
      }
      aggregate.order.push_back({.descending = item.descending, .nulls_first = item.nulls_first});
    }
  });
  return call.filter ? FilterAggregates(result, binder.BindPredicate(*call.filter)) : result;
}

[[noreturn]] void ThrowNotAllowedIn(std::string_view kind, const ast::Call& call, const Clause& clause,
                                    std::string_view right_clause) {
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = fmt::format("the {} {} is not allowed in {}", kind, Quote(call.name), clause.name),
               .hint = clause.kind == ClauseKind::kWhere ? fmt::format("Filter on it with {}.", right_clause) : ""});
}

bool ReadsOnlyRowsOf(const Clause& clause, const ExpressionPtr& expression) {
  std::set<ColumnId> own;
  for (const Name& name : *clause.input_scope->names) own.merge(ColumnsIn(name.value));
  const std::set<ColumnId> read = ColumnsIn(expression);
  return !read.empty() && std::ranges::includes(own, read);
}

ExpressionPtr BindAggregate(const ast::Call& call, const FunctionSpec& function, const ExpressionBinder& binder) {
  const Clause& own = binder.clause();
  const Clause* outer = binder.environment().aggregating_clause;
  if (own.aggregates == nullptr && outer == nullptr) ThrowNotAllowedIn("aggregate", call, own, "HAVING");
  const ExpressionBinder inner(
      binder.environment(),
      {.name = "another aggregate", .scope = own.aggregates != nullptr ? own.input_scope : own.scope});
  const ExpressionPtr body = BindAggregateBody(call, function, inner);
  // Spark lets a subquery in HAVING use the groups' aggregates.
  const Clause& clause =
      outer != nullptr && outer->kind == ClauseKind::kHaving && ReadsOnlyRowsOf(*outer, body) ? *outer : own;
  if (clause.aggregates == nullptr) ThrowNotAllowedIn("aggregate", call, clause, "HAVING");
  return Rewrite(body, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->As<AggregateCall>() == nullptr) return nullptr;
    if (clause.aggregates->IsUsedBy(part) || (clause.windows != nullptr && clause.windows->IsUsedBy(part))) {
      throw Error(ErrorCode::kInvalidQuery, "an aggregate cannot take the alias of an aggregate or window function");
    }
    return clause.aggregates->Add(part);
  });
}

ExpressionPtr BindOver(const ast::Call& call, const FunctionSpec& function, const ExpressionBinder& binder) {
  const Clause& clause = binder.clause();
  if (clause.windows == nullptr) ThrowNotAllowedIn("window function", call, clause, "QUALIFY, or in an outer query");
  // Spark ignores any arguments that are written for a rank function, and uses the keys of ORDER BY instead.
  if (function.name.ends_with("rank") && !call.arguments.empty()) {
    ast::Call bare = call;
    binder.BindAll(std::exchange(bare.arguments, {}));
    return BindOver(bare, function, binder);
  }
  Clause inner_clause = clause;
  inner_clause.name = "another window function";
  inner_clause.scope = clause.input_scope;
  inner_clause.windows = nullptr;
  const ExpressionBinder inner(binder.environment(), inner_clause);
  const BoundWindow window = BindWindow(*call.over, *clause.named_windows, inner);
  return Rewrite(BindAggregateBody(call, function, inner), [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->As<AggregateCall>() == nullptr) return nullptr;
    const ExpressionPtr windowed = ApplyWindow(part, window);
    if (clause.windows->IsUsedBy(windowed)) {
      throw Error(ErrorCode::kInvalidQuery, "a window function cannot take the alias of another");
    }
    return clause.windows->Add(windowed);
  });
}

ExpressionPtr BindTimeWindow(const ast::Call& call, const FunctionSpec& function, const ExpressionBinder& binder) {
  TimeWindow* window = binder.clause().time_window;
  if (window == nullptr) ThrowNotAllowedIn("function", call, binder.clause(), "HAVING, or in an outer query");
  const ExpressionBinder inner(binder.environment(), {.name = "a window of time", .scope = window->scope});
  const ExpressionPtr value = BindArgumentsAndResolve(call, function, inner);
  if (!window->value) {
    window->value = value;
    window->column = NewColumn(call.name, value->type.Is(TypeId::kArray) ? value->type.element() : value->type);
  }
  if (window->column.name != call.name || !AreEquivalent(window->value, value))
    ThrowUnsupported("more than one window of time in a SELECT");
  return MakeReference(window->column);
}

ExpressionPtr BindInputFileName(const ExpressionBinder& binder) {
  for (const std::vector<std::string>& parts : {std::vector<std::string>{"_metadata", "file_path"}, {"__filepath__"}}) {
    if (FindName(binder.clause().scope, parts).name != nullptr)
      return binder.Bind({.node = ast::ColumnReference{parts}});
  }
  throw Error({.code = ErrorCode::kUnsupported,
               .message = "`input_file_name` is supported only in a SELECT that reads files directly",
               .hint = "A table's rows move from file to file. Keep the name as a column where the files are read.",
               .holds_on_spark = true});
}

/// Binds a function without arguments whose value depends on the query around it, such as current_schema. Returns null
/// for any other call.
ExpressionPtr TryBindContextFunction(const ast::Call& call, std::string_view name, const ExpressionBinder& binder) {
  if (!call.arguments.empty()) return nullptr;
  const BindContext& context = *binder.environment().context;
  if (name == "input_file_name") return BindInputFileName(binder);
  // A view's default schema may continue, after a slash, with the lake in which the view was written.
  if (name == "current_schema") return MakeString(context.default_schema.substr(0, context.default_schema.find('/')));
  if (name == "current_catalog") {
    ExpressionPtr lake = context.catalog != nullptr ? context.catalog->FindVariable("current_catalog()") : nullptr;
    if (!lake) ThrowUnsupported("`current_catalog` in a stored view");
    return lake;
  }
  if (name != "monotonically_increasing_id") return nullptr;
  if (binder.clause().windows == nullptr) ThrowNotAllowedIn("function", call, binder.clause(), "an outer query");
  return binder.Bind(*sql::ParseExpression("row_number() OVER (ORDER BY TRUE) - 1L"));
}

}  // namespace

ExpressionPtr BindCall(const ast::Call& call, const ExpressionBinder& binder) {
  const auto try_user_function = binder.environment().try_bind_user_function;
  if (ExpressionPtr value = try_user_function != nullptr ? try_user_function(call, binder) : nullptr) return value;
  const FunctionSpec& function = RequireFunction(call.name, binder.environment());
  CheckModifiers(call, function);
  if (function.kind == FunctionKind::kGenerator) {
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = fmt::format("{} gives rows, so it cannot be part of an expression", Quote(call.name)),
                 .hint = "Make it a whole item of the select list, or use LATERAL VIEW."});
  }
  if (call.over) return BindOver(call, function, binder);
  // Aggregates within a function's definition stay in the expression. The call that is being expanded collects them.
  if (binder.environment().is_definition && function.kind != FunctionKind::kScalar) {
    return BindAggregateBody(call, function, binder);
  }
  if (function.kind == FunctionKind::kAggregate) return BindAggregate(call, function, binder);
  if (ExpressionPtr value = TryBindContextFunction(call, function.name, binder)) return value;
  if (function.name == "window" || function.name == "session_window") return BindTimeWindow(call, function, binder);
  if (function.name == "struct") return BindStruct(call, binder);
  if (function.name == "arrays_zip") return BindArraysZip(call, function, binder);
  return BindArgumentsAndResolve(call, function, binder);
}

bool CountsRows(const ast::Call& call) {
  if (call.name != "count" || call.distinct || call.arguments.size() != 1) return false;
  const auto* star = std::get_if<ast::Star>(&call.arguments[0]->node);
  return star != nullptr && star->qualifier.empty() && star->except.empty();
}

const ast::Call* AsGeneratorCall(const ast::Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  const FunctionSpec* function = call != nullptr ? FindFunction(call->name) : nullptr;
  return function != nullptr && function->kind == FunctionKind::kGenerator ? call : nullptr;
}

ExpressionPtr BindGeneratorCall(const ast::Call& call, const ExpressionBinder& binder) {
  const FunctionSpec& function = RequireFunction(call.name, binder.environment());
  if (function.kind != FunctionKind::kGenerator) {
    throw Error(ErrorCode::kInvalidQuery, fmt::format("{} does not give rows", Quote(call.name)));
  }
  CheckModifiers(call, function);
  return BindArgumentsAndResolve(call, function, binder);
}

ExpressionPtr FilterAggregates(const ExpressionPtr& expression, const ExpressionPtr& condition) {
  return ModifyAggregates(expression, [&](AggregateCall& aggregate, Expressions& children) {
    if (aggregate.has_filter) {
      children.back() = MakeCall("and", {children.back(), condition});
    } else {
      children.push_back(condition);
    }
    aggregate.has_filter = true;
  });
}

}  // namespace mlv::plan
