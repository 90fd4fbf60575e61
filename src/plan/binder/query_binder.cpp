#include "plan/binder/query_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "plan/binder/expression_binder.h"
#include "plan/binder/generator.h"
#include "plan/binder/select_binder.h"
#include "plan/binder/user_functions.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

std::vector<DataType> ColumnTypes(const Plan& plan) { return TypesOf(MakeReferences(plan.columns)); }

const ast::Expression& WithoutAlias(const ast::ExpressionPtr& expression) {
  const auto* alias = std::get_if<ast::Alias>(&expression->node);
  return alias != nullptr ? *alias->operand : *expression;
}

PlanPtr BindValues(const ast::Values& values, const Environment& environment) {
  std::vector<Expressions> rows = BindValueRows(values, environment);
  Columns columns;
  for (const ast::ExpressionPtr& first : values.rows[0]) {
    const size_t index = columns.size();
    Expressions cells;
    for (const Expressions& row : rows) cells.push_back(row[index]);
    const std::string role = fmt::format("the values in column {} of VALUES", index + 1);
    const DataType type = CoerceToCommonType(cells, environment.settings(), role, StringPromotion::kRefused);
    for (size_t row = 0; row < rows.size(); ++row) rows[row][index] = cells[row];
    const auto* alias = std::get_if<ast::Alias>(&first->node);
    columns.push_back(NewColumn(alias != nullptr ? alias->names[0].name : fmt::format("col{}", index + 1), type));
  }
  return MakePlan(Values{std::move(rows)}, std::move(columns));
}

std::string_view SetOperatorName(SetOperator kind) {
  constexpr std::array<std::string_view, 3> kNames = {"UNION", "INTERSECT", "EXCEPT"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<DataType> CommonColumnTypes(const Plan& left, const Plan& right, const ast::SetOperation& operation,
                                        const Settings& settings) {
  const std::string_view name = SetOperatorName(operation.kind);
  if (left.columns.size() != right.columns.size()) {
    throw Error(ErrorCode::kColumnCountMismatch,
                fmt::format("the first query of {} has {}, but this one has {}", name,
                            Counted(std::ssize(left.columns), "column"), right.columns.size()));
  }
  std::vector<DataType> types;
  for (size_t index = 0; index < left.columns.size(); ++index) {
    Expressions pair = MakeReferences({left.columns[index], right.columns[index]});
    CoerceStructsByPosition(pair[0], pair[1], settings);
    const std::string role =
        fmt::format("the values in column {} ({}) of {}", index + 1, Quote(left.columns[index].name), name);
    types.push_back(CoerceToCommonType(pair, settings, role));
    if ((operation.kind != SetOperator::kUnion || !operation.all) && !IsOrdered(types.back())) {
      ThrowUnsupported(fmt::format("{} over values of type {}", name, types.back().ToSql()));
    }
  }
  return types;
}

PlanPtr Combine(const ast::SetOperation& operation, std::vector<PlanPtr> inputs) {
  return inputs.size() == 1 ? inputs[0] : MakeSetOperation(operation.kind, operation.all, std::move(inputs));
}

PlanPtr BindSetOperation(const ast::SetOperation& operation, const Environment& environment) {
  const Settings& settings = environment.settings();
  std::vector<PlanPtr> inputs{BindQueryIn(*operation.inputs[0], environment)};
  for (const ast::QueryPtr& query : std::span(operation.inputs).subspan(1)) {
    const PlanPtr next = BindQueryIn(*query, environment);
    const std::vector<DataType> types =
        BindAt(query->position, [&] { return CommonColumnTypes(*inputs[0], *next, operation, settings); });
    // Types widen step by step from the left, so 1 UNION 1.5 UNION 'a' gives '1.0'.
    if (types != ColumnTypes(*inputs[0])) inputs = {CoerceColumns(Combine(operation, inputs), types, settings)};
    inputs.push_back(CoerceColumns(next, types, settings));
  }
  return Combine(operation, std::move(inputs));
}

PlanPtr WithColumnNames(PlanPtr plan, const std::vector<ast::Identifier>& names) {
  if (names.empty()) return plan;
  Names columns = NamesOfColumns(plan->columns);
  RenameColumns(columns, names);
  return ProjectNames(std::move(plan), columns);
}

Environment WithCommonTable(Environment environment, const std::string& name, PlanPtr plan) {
  environment.common_tables = std::make_shared<const CommonTable>(name, std::move(plan), environment.common_tables);
  return environment;
}

/// Throws unless the recursive step treats its rows one by one. It must, since it sees only the previous step's.
void RequireRowwiseRecursion(const PlanPtr& step, const PlanPtr& previous) {
  std::set<PlanPtr> recursive{previous};
  VisitPlans(step, [&](const PlanPtr& node) {
    const auto is_recursive = [&](const PlanPtr& used) { return recursive.contains(used); };
    if (std::ranges::none_of(PlansUsedBy(*node), is_recursive)) return;
    recursive.insert(node);
    const JoinKind kind = node->As<Join>() != nullptr ? node->As<Join>()->kind : JoinKind::kInner;
    const bool is_padded = kind == JoinKind::kFull ||
                           (kind != JoinKind::kInner && is_recursive(node->inputs[kind == JoinKind::kRight ? 0 : 1]));
    if (is_padded || node->As<Aggregate>() != nullptr) {
      throw Error(ErrorCode::kInvalidQuery,
                  "a recursion cannot aggregate its own rows, or have them on the optional side of a join");
    }
  });
}

Environment BindWith(const ast::Query& query, Environment environment);

bool HasOnlyBody(const ast::Query& query) {
  return query.with.empty() && query.order_by.empty() && !query.limit && !query.offset;
}

ast::QueryPtr WithoutParentheses(const ast::QueryPtr& query) {
  const auto* inner = std::get_if<ast::QueryPtr>(&query->body);
  return inner != nullptr && HasOnlyBody(*query) ? WithoutParentheses(*inner) : query;
}

/// Binds a table of WITH RECURSIVE. Returns null if the table does not refer to itself.
PlanPtr BindRecursion(const ast::CommonTable& table, const Environment& environment) {
  const ast::Query& query = *WithoutParentheses(table.query);
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  if (operation == nullptr || operation->kind != SetOperator::kUnion) return nullptr;
  ast::SetOperation first_part = *operation;
  first_part.inputs.pop_back();
  const PlanPtr anchor = WithColumnNames(BindSetOperation(first_part, BindWith(query, environment)), table.columns);
  const Columns columns = MakeCopy(anchor)->columns;
  const PlanPtr previous = MakePlan(RecursionStep{columns[0].id}, MakeCopy(anchor)->columns);
  const PlanPtr step =
      BindQueryIn(*operation->inputs.back(), BindWith(query, WithCommonTable(environment, table.name.name, previous)));
  bool is_recursive = false;
  VisitPlans(step, [&](const PlanPtr& node) { is_recursive = is_recursive || node == previous; });
  if (!is_recursive) return nullptr;

  if (!operation->all) ThrowUnsupported("recursion with UNION instead of UNION ALL", query.position);
  if (query.limit || query.offset || !query.order_by.empty())
    ThrowUnsupported("ORDER BY or LIMIT on a recursion", query.position);
  BindAt(operation->inputs.back()->position, [&] { RequireRowwiseRecursion(step, previous); });
  const std::vector<DataType> types = ColumnTypes(*anchor);
  if (CommonColumnTypes(*anchor, *step, *operation, environment.settings()) != types) {
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = "the recursive query gives wider types than the first one",
                 .position = operation->inputs.back()->position,
                 .hint = "CAST the columns of the first query to the wider types."});
  }
  return MakePlan(Recursion{columns[0].id}, columns, {anchor, CoerceColumns(step, types, environment.settings())});
}

Environment BindWith(const ast::Query& query, Environment environment) {
  std::set<std::string> declared;
  for (const ast::CommonTable& table : query.with) {
    if (!declared.insert(ToLower(table.name.name)).second) {
      throw Error({.code = ErrorCode::kInvalidQuery,
                   .message = fmt::format("WITH defines {} twice", Quote(table.name.name)),
                   .position = table.name.position});
    }
    const Environment within = query.recursive ? WithCommonTable(environment, table.name.name, nullptr) : environment;
    PlanPtr plan = query.recursive ? BindRecursion(table, within) : nullptr;
    if (!plan) plan = WithColumnNames(BindQueryIn(*table.query, within), table.columns);
    environment = WithCommonTable(environment, table.name.name, std::move(plan));
  }
  return environment;
}

std::optional<int64_t> BindRowCount(const ast::ExpressionPtr& count, std::string_view clause,
                                    const Environment& environment) {
  if (!count) return std::nullopt;
  return BindAt(count->position, [&] {
    const int64_t rows = RequireConstantInteger(ExpressionBinder(environment, {.name = clause}).Bind(*count), clause);
    if (rows < 0) throw Error(ErrorCode::kInvalidQuery, fmt::format("{} cannot be negative", clause));
    return rows;
  });
}

/// Tells a recursion under a LIMIT that it may stop after `rows` steps, since each step gives at least one row. That
/// lets a query read the start of a recursion that never ends.
PlanPtr WithEnoughSteps(const PlanPtr& plan, int64_t rows) {
  if (const auto* recursion = plan->As<Recursion>())
    return MakePlan(Recursion{.id = recursion->id, .enough_steps = rows}, plan->columns, plan->inputs);
  if (plan->As<Project>() == nullptr) return plan;
  const PlanPtr input = WithEnoughSteps(plan->inputs[0], rows);
  return input == plan->inputs[0] ? plan : WithInputs(plan, {input});
}

PlanPtr WithLimit(PlanPtr plan, const ast::Query& query, const Environment& environment) {
  if (!query.limit && !query.offset) return plan;
  const std::optional<int64_t> count = BindRowCount(query.limit, "LIMIT", environment);
  const int64_t offset = BindRowCount(query.offset, "OFFSET", environment).value_or(0);
  if (count && *count <= INT32_MAX && offset <= INT32_MAX) plan = WithEnoughSteps(plan, *count + offset);
  return MakeLimit(std::move(plan), count, offset);
}

PlanPtr BindQueryBody(const ast::Query& query, const Environment& environment) {
  const auto sorted = [&](PlanPtr plan) { return BindOrderBy(std::move(plan), query.order_by, environment); };
  const Overloaded rules{
      [&](const ast::Select& select) { return BindSelect(select, query.order_by, environment); },
      [&](const ast::Values& values) { return sorted(BindValues(values, environment)); },
      [&](const ast::SetOperation& operation) { return sorted(BindSetOperation(operation, environment)); },
      [](const ast::UnparsedQuery& unread) -> PlanPtr { throw Error(*unread.refusal); },
      [&](const ast::QueryPtr& inner) {
        // After `(SELECT ...)`, ORDER BY still sees the columns of FROM.
        const auto* select = HasOnlyBody(*inner) ? std::get_if<ast::Select>(&inner->body) : nullptr;
        return select != nullptr ? BindSelect(*select, query.order_by, environment)
                                 : sorted(BindQueryIn(*inner, environment));
      }};
  return WithLimit(std::visit(rules, query.body), query, environment);
}

}  // namespace

Environment OutermostEnvironment(const BindContext& context) {
  return {.context = &context, .bind_query = BindQueryIn, .try_bind_user_function = TryBindUserFunction};
}

PlanPtr BindQueryIn(const ast::Query& query, const Environment& environment) {
  return BindAt(query.position, [&] {
    return query.function ? BindFunctionAlone(query, environment) : BindQueryBody(query, BindWith(query, environment));
  });
}

BoundRelation BindPipeStep(const ast::Query& query, const Environment& environment) {
  BoundRelation rows = BindSelectAsStep(std::get<ast::Select>(query.body), query.order_by, environment);
  rows.plan = WithLimit(rows.plan, query, environment);
  return rows;
}

std::vector<Expressions> BindValueRows(const ast::Values& values, const Environment& environment) {
  const ExpressionBinder binder(environment, {.name = "VALUES", .scope = environment.outer});
  std::vector<Expressions> rows;
  for (const std::vector<ast::ExpressionPtr>& row : values.rows) {
    if (row.size() != values.rows[0].size()) {
      throw Error({.code = ErrorCode::kColumnCountMismatch,
                   .message = fmt::format("this row has {}, but the first has {}", Counted(std::ssize(row), "value"),
                                          values.rows[0].size()),
                   .position = row[0]->position});
    }
    Expressions& cells = rows.emplace_back();
    for (const ast::ExpressionPtr& cell : row) cells.push_back(binder.Bind(WithoutAlias(cell)));
  }
  return rows;
}

}  // namespace mlv::plan
