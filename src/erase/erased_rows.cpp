#include "erase/erased_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/append.h"
#include "incremental/change.h"
#include "plan/binder.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::erase {
namespace {

constexpr std::string_view kSurplusSql = R"(
    SELECT file, number
    FROM (SELECT *, row_number() OVER (PARTITION BY key ORDER BY file, number) AS position FROM stored)
    JOIN (SELECT key, count(*) AS surplus
          FROM ((SELECT key FROM stored EXCEPT ALL SELECT key FROM now) INTERSECT ALL SELECT key FROM erased)
          GROUP BY key) USING (key)
    WHERE position <= surplus)";

/// Selects `columns` as c0, c1 and so on, followed by the row's address. Unless `is_stored`, the address is zeros.
plan::PlanPtr Numbered(const plan::PlanPtr& rows, const Schema& columns, bool is_stored) {
  plan::Expressions values;
  std::vector<std::string> names;
  for (const Field& field : columns) {
    const plan::Column& column = rows->columns[FindField(plan::SchemaOf(*rows), field.name).value()];
    values.push_back(plan::Conform(plan::MakeReference(column), field.type, {}));
    names.push_back(fmt::format("c{}", names.size()));
  }
  Append(values, is_stored ? plan::MakeReferences(trace::OnlyAddresses(rows)->columns)
                           : plan::Expressions(2, plan::MakeInt(0)));
  Append(names, std::vector<std::string>{"file", "number"});
  return plan::MakeProject(rows, std::move(values), names);
}

/// Gives for each row one `key` that stands for all of `columns`, followed by the row's address.
plan::PlanPtr Keyed(const plan::PlanPtr& rows, const Schema& columns, bool is_stored = false) {
  std::string fields = "0";
  for (size_t index = 0; index < columns.size(); ++index) fields += fmt::format(", c{}", index);
  return plan::BindInternalQuery(fmt::format("SELECT exact_key(struct({})) AS key, file, number FROM given", fields),
                                 {{"given", Numbered(rows, columns, is_stored)}}, {});
}

/// Gives a row for each cell of `columns`: its row's address, its column's `position`, and its `value` as a string. An
/// integer is prefixed with the position, so that it matches only within its own column.
plan::PlanPtr Cells(const plan::PlanPtr& rows, const Schema& columns, bool is_stored = false) {
  std::vector<std::string> values;
  for (const Field& column : columns) {
    const size_t index = values.size();
    values.push_back(column.type.IsIntegral() ? fmt::format("'{0}:' || string(c{0})", index)
                                              : fmt::format("':' || c{}", index));
  }
  return plan::BindInternalQuery(
      fmt::format("SELECT file, number, posexplode(array({})) AS (position, value) FROM given",
                  fmt::join(values, ", ")),
      {{"given", Numbered(rows, columns, is_stored)}}, {});
}

/// Drops from the aggregate `groups` those that also have rows in `others`, which has the columns of its input. Their
/// totals cover those rows too, even where the erased rows alone give the same value, as they may for a maximum.
plan::PlanPtr WithoutSharedGroups(const plan::Plan& groups, const plan::PlanPtr& others) {
  const auto marked = [](const plan::PlanPtr& rows, const plan::ExpressionPtr& mark) {
    return plan::MakeExtension(rows, {mark}, {plan::NewColumn("is_other", mark->type)});
  };
  // A union serves in place of an anti join, which could not run within a correlated subquery.
  const plan::PlanPtr both = trace::UnionAll(marked(groups.inputs[0], plan::MakeNull(plan::MakeInt(1)->type)),
                                             marked(others, plan::MakeInt(1)));
  plan::Aggregate aggregate = *groups.As<plan::Aggregate>();
  const plan::ExpressionPtr mark = plan::MakeCall("max", {plan::MakeReference(both->columns.back())});
  const plan::Column has_others = plan::NewColumn("has_others", mark->type);
  plan::Columns columns = groups.columns;
  columns.insert(columns.begin() + std::ssize(aggregate.keys), has_others);
  aggregate.aggregates.insert(aggregate.aggregates.begin(), mark);
  return plan::MakeSelection(plan::MakeFilter(plan::MakePlan(std::move(aggregate), std::move(columns), {both}),
                                              plan::MakeCall("isnull", {plan::MakeReference(has_others)})),
                             groups.columns);
}

using RowsByTable = std::map<plan::TablePtr, plan::PlanPtr>;

/// Rewrites the query to read only the chosen rows of its tables. Where both sides of a join read such tables, the
/// chosen rows of each side are joined with all rows of the other, so that a match with a row that was not chosen is
/// not missed.
plan::PlanPtr OverOnly(const plan::PlanPtr& query, const RowsByTable& chosen) {
  using enum plan::JoinKind;
  RowsByTable with_others;
  for (const auto& [table, rows] : chosen) with_others[table] = trace::UnionAll(plan::MakeScan(table), rows);
  const auto rule = [&](const plan::PlanPtr& original, const plan::PlanPtr& node) {
    if (node->inputs.empty()) return node->As<plan::Scan>() != nullptr ? plan::ReplaceTables(node, chosen) : node;
    if (node->As<plan::Aggregate>() != nullptr && node->inputs[0] != original->inputs[0])
      return WithoutSharedGroups(*node, original->inputs[0]);
    const auto* join = node->As<plan::Join>();
    if (join == nullptr || join->lateral || join->kind == kAnti || node->inputs[0] == original->inputs[0] ||
        node->inputs[1] == original->inputs[1])
      return node;
    const auto keeping = [&](plan::JoinKind side) {
      if (join->kind == kSemi) return kSemi;
      return join->kind == side || join->kind == kFull ? side : kInner;
    };
    const plan::PlanPtr of_left = plan::MakeJoin(
        keeping(kLeft), node->inputs[0], plan::ReplaceTables(original->inputs[1], with_others), join->condition);
    const plan::PlanPtr of_right =
        plan::MakeJoin(keeping(kRight), original->inputs[0], node->inputs[1], join->condition);
    return trace::Renamed(trace::UnionAll(of_left, of_right), node->columns);
  };
  return plan::PlanTransform(rule).Apply(query);
}

}  // namespace

ErasedRows DeriveErased(const plan::PlanPtr& query, const ErasedByTable& tables, trace::Finder& finder) {
  CarriedConditions conditions;
  RowsByTable only_erased;
  RowsByTable empty;
  for (const auto& [table, erased] : tables) {
    conditions[table] = erased.condition;
    if (!erased.rows) continue;
    only_erased[table] = plan::ConformRows(erased.rows, table->schema(), {});
    empty[table] = plan::MakeValues(table->schema(), {});
  }
  ErasedRows derived{.condition = CarryUp(query, conditions)};
  if (only_erased.empty()) return derived;
  // Rows that the query gives even without the erased ones, as an outer join or a union may, are subtracted.
  const incremental::Change change =
      incremental::Net(incremental::Difference(OverOnly(query, only_erased), OverOnly(query, empty)));
  derived.rows = finder.Hold(plan::MakeSelection(incremental::InsertedRows(change), query->columns));
  return derived;
}

write::RowAddresses FindAddresses(const plan::PlanPtr& stored, const ErasedRows& erased, const plan::PlanPtr& now,
                                  trace::Finder& finder) {
  plan::PlanPtr found = erased.condition.Filter(stored);
  if (found) found = trace::OnlyAddresses(found);
  if (erased.rows && now) {
    const Schema columns = trace::SharedColumns(stored, erased.rows);
    found = trace::UnionAll(
        found, plan::BindInternalQuery(kSurplusSql,
                                       {{"stored", Keyed(finder.MatchingByName(stored, erased.rows), columns, true)},
                                        {"now", Keyed(finder.MatchingByName(now, erased.rows), columns)},
                                        {"erased", Keyed(erased.rows, columns)}},
                                       {}));
  }
  return found ? write::CollectAddresses(finder.engine(), finder.QueryOf(found)) : write::RowAddresses();
}

int64_t CountUnexplained(const plan::PlanPtr& stored, const plan::PlanPtr& now, trace::Finder& finder) {
  if (!now) return finder.Count(stored);
  const Schema columns = trace::SharedColumns(stored, now);
  return finder.Count(trace::Without(Keyed(stored, columns), Keyed(now, columns)));
}

std::optional<LeftoverValues> FindLeftoverValues(const plan::PlanPtr& stored, const plan::PlanPtr& erased,
                                                 const plan::PlanPtr& now, trace::Finder& finder) {
  Schema columns = trace::SharedColumns(stored, erased);
  std::erase_if(columns,
                [](const Field& field) { return !field.type.IsIntegral() && !field.type.Is(TypeId::kString); });
  if (columns.empty()) return std::nullopt;
  const plan::PlanPtr own =
      finder.Hold(plan::BindInternalQuery("SELECT value FROM erased WHERE value IS NOT NULL EXCEPT "
                                          "SELECT value FROM now SEMI JOIN erased USING (value)",
                                          {{"erased", Cells(erased, columns)}, {"now", Cells(now, columns)}}, {}));
  if (!own) return std::nullopt;
  // A column that was renamed at the source, or that the query has since left out, keeps its values.
  for (const Field& field : plan::SchemaOf(*trace::WithoutAddresses(stored))) {
    if (field.type.Is(TypeId::kString) && !FindField(columns, field.name)) columns.push_back(field);
  }
  const Row found =
      finder
          .Read(plan::BindInternalQuery(
              "SELECT count(DISTINCT file, number), min(position) FROM stored SEMI JOIN own USING (value)",
              {{"stored", Cells(stored, columns, true)}, {"own", own}}, {}))
          .at(0);
  if (found[1].is_null()) return std::nullopt;
  return LeftoverValues{.rows = found[0].integer(), .column = columns[static_cast<size_t>(found[1].integer())].name};
}

}  // namespace mlv::erase
