#include "erase/erased_rows.h"

#include <fmt/format.h>

#include "base/append.h"
#include "incremental/change.h"
#include "plan/binder.h"
#include "plan/conform.h"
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

/// The stored columns that the query has too.
Schema SharedColumns(const plan::PlanPtr& stored, const plan::PlanPtr& query) {
  Schema columns = plan::SchemaOf(*stored);
  std::erase_if(columns, [&](const Field& field) { return !FindField(plan::SchemaOf(*query), field.name); });
  return columns;
}

/// One value for all these columns of a row, and then its address if it is stored, or else zeros.
plan::PlanPtr Keyed(const plan::PlanPtr& rows, const Schema& columns, bool is_stored = false) {
  plan::Expressions values;
  std::vector<std::string> names;
  std::string fields = "0";
  for (const Field& field : columns) {
    const plan::Column& column = rows->columns[FindField(plan::SchemaOf(*rows), field.name).value()];
    values.push_back(plan::Conform(plan::MakeReference(column), field.type, {}));
    fields += ", " + names.emplace_back(fmt::format("c{}", names.size()));
  }
  Append(values, is_stored ? plan::MakeReferences(trace::OnlyAddresses(rows)->columns)
                           : plan::Expressions(2, plan::MakeInt(0)));
  Append(names, std::vector<std::string>{"file", "number"});
  return plan::BindOwnQuery(fmt::format("SELECT exact_key(struct({})) AS key, file, number FROM given", fields),
                            {{"given", plan::MakeProject(rows, std::move(values), names)}}, {});
}

}  // namespace

ErasedRows Derive(const plan::PlanPtr& query, const ErasedByTable& tables, trace::Finder& finder) {
  Conditions conditions;
  std::map<plan::TablePtr, plan::PlanPtr> only_erased;
  std::map<plan::TablePtr, plan::PlanPtr> empty;
  for (const auto& [table, erased] : tables) {
    if (erased.condition) conditions[table] = *erased.condition;
    if (!erased.rows) continue;
    only_erased[table] = plan::ConformRows(erased.rows, table->schema(), {});
    empty[table] = plan::MakeValues(table->schema(), {});
  }
  ErasedRows derived{.condition = CarryUp(query, conditions)};
  if (only_erased.empty()) return derived;
  // What the query gives with no rows at all, as an outer join or a union does, is not theirs.
  const incremental::Change change = incremental::Net(
      incremental::Difference(plan::ReplaceTables(query, only_erased), plan::ReplaceTables(query, empty)));
  derived.rows = finder.Hold(plan::MakeSelection(incremental::InsertedRows(change), query->columns));
  return derived;
}

write::RowAddresses FindAddresses(const plan::PlanPtr& stored, const ErasedRows& erased, const plan::PlanPtr& now,
                                  trace::Finder& finder) {
  plan::PlanPtr found = erased.condition ? trace::OnlyAddresses(erased.condition->Filter(stored)) : nullptr;
  if (erased.rows && now) {
    const Schema columns = SharedColumns(stored, erased.rows);
    found =
        trace::Together(found, plan::BindOwnQuery(kSurplusSql,
                                                  {{"stored", Keyed(finder.Alike(stored, erased.rows), columns, true)},
                                                   {"now", Keyed(finder.Alike(now, erased.rows), columns)},
                                                   {"erased", Keyed(erased.rows, columns)}},
                                                  {}));
  }
  return found ? write::CollectAddresses(finder.engine(), finder.QueryOf(found)) : write::RowAddresses();
}

int64_t CountUnexplained(const plan::PlanPtr& stored, const plan::PlanPtr& now, trace::Finder& finder) {
  if (!now) return finder.Count(stored);
  const Schema columns = SharedColumns(stored, now);
  return finder.Count(trace::Without(Keyed(stored, columns), Keyed(now, columns)));
}

}  // namespace mlv::erase
