#include "view/rule_binder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/expose.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::view {
namespace {

[[noreturn]] void RefuseRule(ErrorCode code, std::string message, std::string hint) {
  throw Error({.code = code, .message = std::move(message), .hint = std::move(hint)});
}

plan::Columns ColumnsCalled(const plan::Columns& columns, const std::vector<ast::Identifier>& names,
                            std::string_view owner) {
  Schema schema;
  for (const plan::Column& column : columns) schema.push_back({.name = column.name, .type = column.type});
  plan::Columns found;
  for (const ast::Identifier& name : names) {
    plan::BindAt(name.position, [&] {
      const plan::Column& column = columns[lake::RequireColumn(schema, name.name, owner)];
      if (!plan::IsOrdered(column.type)) {
        throw Error(ErrorCode::kTypeMismatch, fmt::format("values of type {} cannot be a key", column.type.ToSql()));
      }
      if (std::ranges::count(found, column.id, &plan::Column::id) > 0) {
        throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is named twice", Quote(name.name)));
      }
      found.push_back(column);
    });
  }
  return found;
}

void RequireSoundCheck(const plan::BoundCheck& check) {
  if (!check.condition->type.Is(TypeId::kBoolean)) {
    RefuseRule(ErrorCode::kTypeMismatch, fmt::format("the check is {}, not BOOLEAN", check.condition->type.ToSql()),
               "Write a condition, such as `amount > 0` or `id IS NOT NULL`.");
  }
  for (const plan::ExpressionPtr& part : Concatenate({check.condition}, check.aggregates)) {
    if (plan::HasSubquery(part)) {
      RefuseRule(ErrorCode::kInvalidQuery, "the check has a subquery",
                 "Compute it as a column of the view and check that column, or use a FOREIGN KEY.");
    }
    if (plan::VolatilityOf(part) == plan::Volatility::kRandom) {
      RefuseRule(ErrorCode::kInvalidQuery, "the check is not deterministic",
                 "A check must give the same answer for the same row.");
    }
  }
  if (!check.aggregates.empty() && !plan::IsOver(check.condition, check.results)) {
    RefuseRule(ErrorCode::kMissingAggregation, "the check mixes aggregates with the values of single rows",
               "A check with an aggregate judges the whole view, so each column must be inside one.");
  }
}

Error InConstraint(const Error& error, const lake::Constraint& constraint, Position position) {
  ErrorDetails details = error.details();
  if (details.code == ErrorCode::kUnresolvedColumn) details.code = ErrorCode::kConstraintSchemaViolation;
  details.message = fmt::format("in constraint {}, {}", Quote(constraint.name), details.message);
  if (!details.position) details.position = position;
  return Error(std::move(details));
}

}  // namespace

RuleBinder::RuleBinder(lake::Catalog& catalog, lake::ObjectName view, plan::ViewQuery query, plan::BindContext context)
    : catalog_(&catalog),
      view_(std::move(view)),
      plan_(std::move(query.plan)),
      columns_(plan_->columns),
      inputs_(std::move(query.inputs)),
      context_(std::move(context)) {}

void RuleBinder::Add(size_t position, const lake::Constraint& constraint, const ast::Rule& rule) try {
  using Test = decltype(ViewRule::test);
  const Overloaded binders{[&](const ast::CheckRule& check) -> Test { return BindCheck(check); },
                           [&](const ast::UniqueRule& key) -> Test { return UniqueKey{RequireKey(key.columns)}; },
                           [&](const ast::ForeignKeyRule& key) -> Test { return BindForeignKey(key); },
                           [](const ast::DropLimitRule& limit) -> Test { return limit; }};
  Test test = std::visit(binders, rule.node);
  if (const auto* check = std::get_if<plan::BoundCheck>(&test); check != nullptr && check->aggregates.empty()) {
    rules_.checks.push_back({.predicate = check->condition, .action = constraint.action});
    rules_.check_constraints.push_back(position);
    return;
  }
  if (constraint.action == MismatchAction::kDrop) {
    RefuseRule(ErrorCode::kInvalidQuery, "a rule on the whole view cannot drop rows",
               "Write ON MISMATCH FAIL or WARN. To leave such rows out, filter them in the query.");
  }
  rules_.on_view.push_back({.constraint = position, .test = std::move(test)});
} catch (const Error& error) {
  throw InConstraint(error, constraint, rule.position);
}

BoundRules RuleBinder::Finish() {
  if (!rules_.HasCheckThat(MismatchAction::kDrop) && !rules_.HasCheckThat(MismatchAction::kFail)) return rules_;
  for (plan::JoinKey& key : plan::ExposeJoinKeys(plan_)) {
    std::string label = InputName(key.origin);
    if (label.empty()) label = key.table.empty() ? key.column.name : key.table + "." + key.column.name;
    // A table may be joined twice within a subquery.
    while (std::ranges::count(rules_.join_keys, label, &plan::Column::name) > 0) label += "'";
    key.column.name = std::move(label);
    rules_.join_keys.push_back(std::move(key.column));
  }
  return rules_;
}

plan::Columns RuleBinder::RequireKey(const std::vector<ast::Identifier>& names) const {
  return ColumnsCalled(columns_, names, "the view");
}

ForeignKey RuleBinder::BindForeignKey(const ast::ForeignKeyRule& rule) const {
  const lake::ObjectName parent = catalog_->NameOf({.name = rule.parent, .default_schema = context_.default_schema});
  ForeignKey key{.columns = RequireKey(rule.columns), .parent_name = parent.Quoted()};
  if (const plan::PlanPtr rows = BindParent(*catalog_, view_, rule.parent, context_)) {
    key.parent = plan::MakeSelection(rows, ColumnsCalled(rows->columns, rule.parent_columns, parent.Quoted()));
  } else {
    key.own_columns = RequireKey(rule.parent_columns);
  }
  const plan::Columns& wanted = key.parent ? key.parent->columns : key.own_columns;
  // Refuses types that cannot be compared.
  for (size_t index = 0; index < wanted.size(); ++index) {
    plan::MakeCall("=", plan::MakeReferences({key.columns[index], wanted[index]}), context_.settings);
  }
  return key;
}

plan::BoundCheck RuleBinder::BindCheck(const ast::CheckRule& rule) {
  return plan::BindAt(rule.condition->position, [&] {
    plan::BoundCheck check = plan::BindCheck(*rule.condition, columns_, inputs_, context_);
    RequireSoundCheck(check);
    if (check.aggregates.empty()) check.condition = OverPlan(check.condition);
    for (plan::ExpressionPtr& aggregate : check.aggregates) {
      aggregate = OverPlan(aggregate);
      if (plan::IsOver(aggregate, columns_)) continue;
      RefuseRule(ErrorCode::kConstraintSchemaViolation, "an aggregate reads a column that the view does not select",
                 "A rule on the whole view sees only the view's own columns.");
    }
    return check;
  });
}

plan::ExpressionPtr RuleBinder::OverPlan(const plan::ExpressionPtr& expression) {
  plan::Columns inner;
  plan::Columns outer;
  for (const plan::ColumnId id : plan::ColumnsIn(expression)) {
    const std::optional<plan::Exposed> exposed = plan::Expose(plan_, id);
    if (!exposed) {
      RefuseRule(ErrorCode::kConstraintSchemaViolation,
                 fmt::format("{} has no single value for a row of the view", Quote(InputName(id))),
                 "With DISTINCT or GROUP BY, a check sees only the view's columns and those that it groups by.");
    }
    plan_ = exposed->plan;
    inner.push_back({.id = id});
    outer.push_back(exposed->column);
  }
  return plan::Substitute(expression, inner, plan::MakeReferences(outer));
}

std::string RuleBinder::InputName(plan::ColumnId column) const {
  for (const plan::Name& input : inputs_) {
    const auto* reference = input.value->As<plan::ColumnReference>();
    if (reference == nullptr || reference->id != column) continue;
    return input.qualifier.empty() ? input.name : input.qualifier.back() + "." + input.name;
  }
  return {};
}

plan::PlanPtr BindWholeTable(const ast::QualifiedName& table, const plan::BindContext& context) {
  const ast::Select all{.items = {std::make_shared<const ast::Expression>(ast::Star{})},
                        .from = std::make_shared<const ast::Relation>(ast::TableReference{table}, table.position)};
  return plan::BindQuery({.body = all, .position = table.position}, context);
}

plan::PlanPtr BindParent(lake::Catalog& catalog, const lake::ObjectName& view, const ast::QualifiedName& parent,
                         const plan::BindContext& context) {
  return plan::BindAt(parent.position, [&]() -> plan::PlanPtr {
    if (catalog.NameOf({.name = parent, .default_schema = context.default_schema}) == view) return nullptr;
    return BindWholeTable(parent, context);
  });
}

}  // namespace mlv::view
