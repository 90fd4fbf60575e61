#include "diff/diff_rows.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/append.h"
#include "engine/engine.h"
#include "incremental/change.h"
#include "plan/coercion.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::diff {
namespace {

int WholeDigits(const DataType& type) {
  constexpr int kDigitsOfLong = 19;
  return type.Is(TypeId::kDecimal) ? type.precision() - type.scale() : kDigitsOfLong;
}

/// Returns a type that holds the values of both types without loss. For most pairs of different types that is STRING.
DataType TypeForComparing(const DataType& left, const DataType& right) {
  if (left == right) return left;
  if (left.IsIntegral() && right.IsIntegral()) return TypeId::kLong;
  if (!left.IsNumeric() || !right.IsNumeric()) return TypeId::kString;
  if (left.IsFloating() || right.IsFloating()) {
    const auto fits = [](const DataType& type) {
      constexpr int kDigitsOfDouble = 15;
      return type.Is(TypeId::kDecimal) ? type.precision() <= kDigitsOfDouble : !type.Is(TypeId::kLong);
    };
    return fits(left) && fits(right) ? TypeId::kDouble : TypeId::kString;
  }
  const int scale = std::max(left.scale(), right.scale());
  const int precision = std::max(WholeDigits(left), WholeDigits(right)) + scale;
  return precision <= DataType::kMaxPrecision ? DataType::Decimal(precision, scale) : DataType(TypeId::kString);
}

Schema SharedColumns(const Schema& before, const Schema& after) {
  Schema shared;
  for (const Field& field : after) {
    if (const auto old = FindField(before, field.name))
      shared.push_back({.name = field.name, .type = TypeForComparing(before[*old].type, field.type)});
  }
  return shared;
}

plan::PlanPtr ReadAs(const plan::TablePtr& table, const Schema& columns) {
  const plan::PlanPtr scan = plan::MakeScan(table);
  plan::Expressions values;
  for (const Field& field : columns) {
    const plan::Column& stored = scan->columns[FindField(table->schema(), field.name).value()];
    values.push_back(plan::MakeCast(plan::MakeReference(stored), field.type, CastMode::kAnsi, "UTC"));
  }
  return plan::MakeProject(scan, std::move(values), FieldNames(columns));
}

plan::Columns ColumnsAt(const plan::Columns& columns, const std::vector<size_t>& positions) {
  plan::Columns chosen;
  for (const size_t position : positions) chosen.push_back(columns[position]);
  return chosen;
}

plan::ExpressionPtr ExactValue(const plan::Column& column) {
  return incremental::ExactKey(plan::MakeReference(column));
}

plan::ExpressionPtr AreIdentical(const plan::Column& left, const plan::Column& right) {
  return plan::MakeCall("<=>", {ExactValue(left), ExactValue(right)});
}

plan::PlanPtr HoldRows(engine::Engine& engine, const plan::PlanPtr& rows) {
  return plan::MakePlan(plan::Scan{engine.Hold({.plan = rows})}, rows->columns);
}

/// The rows that differ between the two sides, joined by key.
struct PairedRows {
  plan::PlanPtr rows;
  plan::ExpressionPtr is_added;
  plan::ExpressionPtr is_removed;
  plan::ExpressionPtr is_changed;
  /// For each compared column, a flag that is true if both sides have the row and differ in that column.
  plan::Columns differences;
};

PairedRows PairByKey(const plan::PlanPtr& before, const plan::PlanPtr& after, const std::vector<size_t>& key) {
  const plan::Columns marks{plan::NewColumn("before", TypeId::kBoolean), plan::NewColumn("after", TypeId::kBoolean)};
  plan::Expressions matches;
  for (const size_t part : key) matches.push_back(AreIdentical(before->columns[part], after->columns[part]));
  const plan::PlanPtr joined =
      plan::MakeJoin(plan::JoinKind::kFull, plan::MakeExtension(before, {plan::MakeBoolean(true)}, {marks[0]}),
                     plan::MakeExtension(after, {plan::MakeBoolean(true)}, {marks[1]}), plan::MakeConjunction(matches));

  PairedRows pairs{.is_added = plan::MakeCall("isnull", {plan::MakeReference(marks[0])}),
                   .is_removed = plan::MakeCall("isnull", {plan::MakeReference(marks[1])})};
  const plan::Expressions lone{pairs.is_added, pairs.is_removed};
  pairs.is_changed = plan::MakeCall("not", {plan::MakeCall("or", lone)});
  plan::Expressions differences;
  for (size_t index = 0; index < after->columns.size(); ++index) {
    const plan::ExpressionPtr same = AreIdentical(before->columns[index], after->columns[index]);
    differences.push_back(plan::MakeCall("and", {pairs.is_changed, plan::MakeCall("not", {same})}));
    pairs.differences.push_back(plan::NewColumn("differs", TypeId::kBoolean));
  }
  pairs.rows = plan::MakeFilter(plan::MakeExtension(joined, differences, pairs.differences),
                                plan::MakeCall("or", Concatenate(lone, plan::MakeReferences(pairs.differences))));
  return pairs;
}

/// Splits a row that has the old cells, then the new cells, and then a flag for each cell that says whether it differs.
ChangedRow SplitPair(const Row& row) {
  const auto width = std::ssize(row) / 3;
  ChangedRow pair{.before = {row.begin(), row.begin() + width}, .after = {row.begin() + width, row.end() - width}};
  for (size_t index = 0; index < pair.after.size(); ++index) {
    if (row[(2 * pair.after.size()) + index].boolean()) pair.columns.push_back(index);
  }
  return pair;
}

}  // namespace

int64_t CountRowsOf(engine::Engine& engine, const plan::TablePtr& table) {
  const plan::PlanPtr count = plan::MakeAggregate(plan::MakeScan(table), {}, {plan::MakeCall("count", {})});
  return engine.Collect({.plan = count}).at(0).at(0).integer();
}

RowComparison::RowComparison(engine::Engine& engine, const plan::TablePtr& before, const plan::TablePtr& after)
    : engine_(&engine),
      before_(ReadAs(before, SharedColumns(before->schema(), after->schema()))),
      after_(ReadAs(after, plan::SchemaOf(*before_))) {}

bool RowComparison::IsUnique(const std::vector<size_t>& key) const {
  return std::ranges::all_of(std::array{before_, after_}, [&](const plan::PlanPtr& side) {
    plan::Expressions parts;
    for (const size_t part : key) parts.push_back(ExactValue(side->columns[part]));
    const plan::PlanPtr groups = plan::MakeAggregate(side, parts, {plan::MakeCall("count", {})});
    const plan::ExpressionPtr repeats =
        plan::MakeCall(">", {plan::MakeReference(groups->columns.back()), plan::MakeInt(1)});
    return Totals(groups, plan::MakeInt(1), {repeats}).front() == 0;
  });
}

RowChanges RowComparison::ByKey(const std::vector<size_t>& key, int64_t most_rows) const {
  const PairedRows pairs = PairByKey(before_, after_, key);
  // The rows are materialized if examples are wanted, since those read them again.
  const plan::PlanPtr rows = most_rows > 0 ? HoldRows(*engine_, pairs.rows) : pairs.rows;
  const plan::Expressions kinds{pairs.is_added, pairs.is_removed, pairs.is_changed};
  const std::vector<int64_t> totals =
      Totals(rows, plan::MakeInt(1), Concatenate(kinds, plan::MakeReferences(pairs.differences)));
  RowChanges changes{.columns = columns(),
                     .key = key,
                     .added = totals[0],
                     .removed = totals[1],
                     .changed = totals[2],
                     .changed_by_column = {totals.begin() + 3, totals.end()}};
  const auto first = [&](size_t kind, const plan::PlanPtr& side, const plan::Columns& shown) {
    return FirstRows(plan::MakeFilter(rows, kinds[kind]), ColumnsAt(side->columns, key), shown,
                     std::min(most_rows, totals[kind]));
  };
  changes.added_rows = first(0, after_, after_->columns);
  changes.removed_rows = first(1, before_, before_->columns);
  for (const Row& row :
       first(2, after_, Concatenate(Concatenate(before_->columns, after_->columns), pairs.differences)))
    changes.changed_rows.push_back(SplitPair(row));
  return changes;
}

RowChanges RowComparison::AsBags(int64_t most_rows) const {
  const plan::PlanPtr old =
      plan::MakePlan(plan::Project{plan::MakeReferences(before_->columns)}, after_->columns, {before_});
  incremental::Change net = incremental::Net(incremental::Difference(after_, old));
  if (most_rows > 0) net.rows = HoldRows(*engine_, net.rows);
  const plan::ExpressionPtr weight = plan::MakeReference(net.weight);
  const plan::Expressions kinds{plan::MakeCall(">", {weight, plan::MakeInt(0)}),
                                plan::MakeCall("<", {weight, plan::MakeInt(0)})};
  const std::vector<int64_t> totals = Totals(net.rows, plan::MakeCall("abs", {weight}), kinds);
  const auto first = [&](size_t kind) {
    std::vector<Row> copies;
    for (const Row& row : FirstRows(plan::MakeFilter(net.rows, kinds[kind]), after_->columns,
                                    Concatenate(after_->columns, {net.weight}), std::min(most_rows, totals[kind]))) {
      const int64_t count = std::min(std::abs(row.back().integer()), most_rows - std::ssize(copies));
      copies.insert(copies.end(), count, Row(row.begin(), row.end() - 1));
    }
    return copies;
  };
  return {
      .columns = columns(), .added = totals[0], .removed = totals[1], .added_rows = first(0), .removed_rows = first(1)};
}

std::vector<int64_t> RowComparison::Totals(const plan::PlanPtr& rows, const plan::ExpressionPtr& amount,
                                           const plan::Expressions& conditions) const {
  plan::Expressions sums;
  for (const plan::ExpressionPtr& condition : conditions)
    sums.push_back(plan::MakeCall("sum", {plan::MakeIf(condition, amount, plan::MakeInt(0))}));
  const Row row = engine_->Collect({.plan = plan::MakeAggregate(rows, {}, sums)}).at(0);
  std::vector<int64_t> totals;
  for (const Value& total : row) totals.push_back(total.is_null() ? 0 : total.integer());
  return totals;
}

std::vector<Row> RowComparison::FirstRows(const plan::PlanPtr& rows, const plan::Columns& order,
                                          const plan::Columns& shown, int64_t count) const {
  if (count == 0) return {};
  plan::Expressions keys;
  for (const plan::Column& column : order)
    keys.push_back(column.type.IsNested() ? ExactValue(column) : plan::MakeReference(column));
  const plan::PlanPtr sorted = plan::MakeSort(rows, keys, std::vector<plan::SortOrder>(keys.size()));
  return engine_->Collect({.plan = plan::MakeSelection(plan::MakeLimit(sorted, count), shown)});
}

}  // namespace mlv::diff
