#include "view/history/frozen_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "incremental/change.h"
#include "plan/binder.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"
#include "sql/parser.h"
#include "view/column_changes.h"
#include "view/history/guards.h"

namespace mlv::view {
namespace {

plan::ExpressionPtr BindCondition(const std::string& text, const plan::Columns& columns,
                                  const lake::Definition& view) try {
  const ast::ExpressionPtr syntax = sql::ParseExpression(text);
  plan::ExpressionPtr condition = plan::BindPredicate(*syntax, {{.columns = columns}}, {.settings = view.settings});
  if (plan::HasSubquery(condition) || plan::VolatilityOf(condition) == plan::Volatility::kRandom)
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = "this condition may read the view's columns and the clock, and nothing else",
                 .position = syntax->position});
  return condition;
} catch (Error& error) {
  error.Locate(text, "the condition on frozen rows");
  throw;
}

/// A view's bound FROZEN condition. It splits rows that start with the view's columns into frozen and open ones.
class FrozenCondition {
 public:
  FrozenCondition(const Schema& columns, const lake::Definition& view, const std::string& reopened)
      : columns_(plan::MakeValues(columns, {})->columns) {
    const lake::Freeze& freeze = view.freeze.value();
    const plan::ExpressionPtr condition = BindCondition(freeze.condition, columns_, view);
    frozen_ = freeze.flow ? plan::MakeIsNotTrue(condition) : condition;
    open_ = freeze.flow ? condition : plan::MakeIsNotTrue(condition);
    if (reopened.empty()) return;
    open_ = plan::MakeCall("or", {open_, BindCondition(reopened, columns_, view)});
    frozen_ = plan::MakeIsNotTrue(open_);
  }

  plan::PlanPtr Frozen(const plan::PlanPtr& rows) const { return Where(frozen_, rows); }
  plan::PlanPtr Open(const plan::PlanPtr& rows) const { return Where(open_, rows); }

  /// The positions of the columns that the condition reads.
  std::vector<size_t> ColumnsRead() const {
    std::vector<size_t> positions;
    const std::set<plan::ColumnId> read = plan::ColumnsIn(frozen_);
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (read.contains(columns_[index].id)) positions.push_back(index);
    }
    return positions;
  }

 private:
  plan::PlanPtr Where(const plan::ExpressionPtr& condition, const plan::PlanPtr& rows) const {
    const plan::PlanPtr own = plan::MakeCopy(rows);
    return plan::MakeFilter(
        own,
        plan::Substitute(condition, columns_,
                         plan::MakeReferences({own->columns.begin(), own->columns.begin() + std::ssize(columns_)})));
  }

  plan::Columns columns_;
  plan::ExpressionPtr frozen_;
  plan::ExpressionPtr open_;
};

/// The positions of the columns of a key that each refresh enforces. Empty if there is none. The primary key
/// comes first, since another key may be NULL or change.
std::vector<size_t> FindKey(const Schema& columns, const lake::Definition& view) {
  std::vector<std::string> names = view.hints.empty() ? std::vector<std::string>() : view.hints[0].columns;
  for (const lake::Constraint& constraint : view.constraints) {
    const ast::Rule rule = sql::ParseRule(constraint.rule);
    const auto* key = std::get_if<ast::UniqueRule>(&rule.node);
    if (key == nullptr || constraint.action != MismatchAction::kFail || (!names.empty() && !key->is_primary)) continue;
    names.clear();
    for (const ast::Identifier& column : key->columns) names.push_back(column.name);
  }
  std::vector<size_t> positions;
  for (const std::string& name : names) {
    if (const std::optional<size_t> index = FindField(columns, name)) positions.push_back(*index);
  }
  return positions;
}

plan::PlanPtr ByKey(plan::JoinKind kind, const plan::PlanPtr& rows, const plan::PlanPtr& others,
                    const std::vector<size_t>& key) {
  plan::Expressions terms;
  for (const size_t index : key)
    terms.push_back(plan::MakeCall("=", plan::MakeReferences({rows->columns[index], others->columns[index]})));
  return plan::MakeJoin(kind, rows, others, plan::MakeConjunction(std::move(terms)));
}

/// Converts the rows to `columns`. A column whose values the new type cannot hold is treated as missing.
plan::PlanPtr WithoutLostColumns(const plan::PlanPtr& rows, const Schema& columns, const plan::Settings& settings) {
  plan::Columns kept = rows->columns;
  std::erase_if(kept, [&](const plan::Column& column) {
    return LosesColumns({{.name = column.name, .type = column.type}}, columns);
  });
  return plan::ConformRows(plan::MakeSelection(rows, std::move(kept)), columns, settings);
}

}  // namespace

plan::PlanPtr WithFrozenRows(const plan::PlanPtr& query, const Schema& columns, const lake::Definition& definition,
                             const StoredInputs& stored_inputs, BoundRules& rules) {
  const FrozenCondition condition(columns, definition, stored_inputs.reopened);
  if (!stored_inputs.keeps_rows || stored_inputs.stored->snapshot->files().empty()) {
    const plan::PlanPtr first = definition.is_streaming ? condition.Open(query) : nullptr;
    return first ? plan::MakePlan(plan::Project{plan::MakeReferences(first->columns)}, query->columns, {first}) : query;
  }
  const plan::PlanPtr stored =
      WithoutLostColumns(plan::MakeScan(stored_inputs.stored->rows), columns, definition.settings);
  std::vector parts{condition.Frozen(stored), condition.Open(query)};
  // With a key, a row that comes to meet the condition is frozen with its values at that time, and a frozen key gets no
  // second, open row.
  const std::vector<size_t> key = FindKey(columns, definition);
  if (!key.empty() && !std::ranges::all_of(condition.ColumnsRead(),
                                           [&](size_t column) { return std::ranges::count(key, column) > 0; })) {
    parts[1] = ByKey(plan::JoinKind::kAnti, parts[1], condition.Frozen(stored), key);
    parts.push_back(ByKey(plan::JoinKind::kSemi, condition.Frozen(query), condition.Open(stored), key));
  }
  plan::Columns result = query->columns;
  if (!rules.checks.empty()) result.push_back(plan::NewColumn("", TypeId::kBoolean));
  for (plan::PlanPtr& part : parts) {
    plan::Expressions values = plan::MakeReferences(part->columns);
    while (values.size() < query->columns.size()) values.push_back(plan::MakeNull(result[values.size()].type));
    if (!rules.checks.empty()) values.push_back(plan::MakeBoolean(&part == parts.data()));
    part = plan::MakeProject(part, values, std::vector<std::string>(values.size(), "value"));
  }
  for (engine::RowCheck& check : rules.checks)
    check.predicate = plan::MakeIf(plan::MakeReference(result.back()), plan::MakeBoolean(true), check.predicate);
  return plan::MakeUnionAll(std::move(result), std::move(parts));
}

bool MayLoseRowsByFreezing(const Schema& columns, const lake::Definition& definition) {
  if (!definition.freeze || definition.is_streaming || !FindKey(columns, definition).empty()) return false;
  return std::ranges::any_of(FrozenCondition(columns, definition, {}).ColumnsRead(), [&](size_t index) {
    return columns[index].type.Is(TypeId::kString) || columns[index].type.Is(TypeId::kBoolean);
  });
}

void RequireFrozenRows(const lake::Object& view, const plan::PlanPtr& successor, engine::Engine& engine,
                       int64_t clock_micros, std::string_view action) {
  if (!view.definition || !view.definition->freeze) return;
  const Schema& old = view.snapshot->schema();
  plan::PlanPtr lost = FrozenCondition(old, *view.definition, {}).Frozen(plan::MakeScan(view.rows));
  if (successor) {
    // The rows are compared in the successor's types, where those can hold the old values.
    Schema columns = old;
    const Schema others = plan::SchemaOf(*successor);
    for (Field& column : columns) {
      if (!LosesColumns({column}, others)) column.type = others[FindField(others, column.name).value()].type;
    }
    lost = plan::ConformRows(lost, columns, view.definition->settings);
    const plan::PlanPtr kept = WithoutLostColumns(successor, columns, view.definition->settings);
    lost = incremental::InsertedRows(incremental::Net(incremental::Difference(
        lost, plan::MakePlan(plan::Project{plan::MakeReferences(kept->columns)}, lost->columns, {kept}))));
  }
  const int64_t count =
      engine
          .Collect({.plan = plan::MakeAggregate(lost, {}, {plan::MakeCall("count", {})}), .clock_micros = clock_micros})
          .at(0)
          .at(0)
          .integer();
  if (count == 0) return;
  const std::string thaw = view.definition->is_streaming
                               ? fmt::format("REFRESH STREAMING TABLE {} WHERE ...", view.name.ToSql())
                               : AlterStatement(view, "UNSET FROZEN");
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("{} would change or remove {} that {} has frozen", action, Counted(count, "row"),
                                      view.name.Quoted()),
               .hint = "Nothing was changed. Keep their columns and keep them frozen. Or have them computed again, by "
                       "first running: " +
                       thaw});
}

}  // namespace mlv::view
