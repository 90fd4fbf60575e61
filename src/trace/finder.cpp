#include "trace/finder.h"

#include <algorithm>

#include "engine/sources.h"
#include "engine/table_storage.h"
#include "incremental/change.h"
#include "incremental/lookup.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::trace {
namespace {

plan::PlanPtr AntiJoin(const plan::PlanPtr& rows, const plan::Columns& columns, const plan::PlanPtr& others) {
  const plan::PlanPtr copy = plan::MakeCopy(others);
  plan::Expressions terms;
  for (const plan::Column& column : columns) {
    terms.push_back(plan::MakeCall("<=>", {Comparable(plan::MakeReference(column)),
                                           Comparable(plan::MakeReference(copy->columns[terms.size()]))}));
  }
  return plan::MakeJoin(plan::JoinKind::kAnti, rows, copy, plan::MakeConjunction(std::move(terms)));
}

}  // namespace

plan::PlanPtr Finder::Hold(const plan::PlanPtr& rows) {
  if (!rows) return nullptr;
  const incremental::HeldRows held = workspace_.Hold(rows);
  return held.count == 0 ? nullptr : held.plan;
}

int64_t Finder::Count(const plan::PlanPtr& rows) {
  return rows ? Read(plan::MakeAggregate(rows, {}, {plan::MakeCall("count", {})})).at(0).at(0).integer() : 0;
}

plan::PlanPtr Finder::Matching(const plan::PlanPtr& rows, const plan::Expressions& targets, const plan::PlanPtr& wanted,
                               const plan::Expressions& sources) {
  std::vector<incremental::KeyPart> parts;
  for (const plan::ExpressionPtr& target : targets)
    parts.push_back({.target = Comparable(target), .source = Comparable(sources[parts.size()]), .matches_null = true});
  return incremental::Restrict(rows, incremental::FindKeys(wanted, std::move(parts), workspace_), workspace_);
}

plan::PlanPtr Finder::MatchingByName(const plan::PlanPtr& rows, const plan::PlanPtr& wanted) {
  const Schema others = plan::SchemaOf(*wanted);
  plan::Expressions targets;
  plan::Expressions sources;
  for (const plan::Column& column : rows->columns) {
    const std::optional<size_t> index = FindField(others, column.name);
    if (!index) continue;
    targets.push_back(plan::MakeReference(column));
    sources.push_back(plan::Conform(plan::MakeReference(wanted->columns[*index]), column.type, {}));
  }
  return targets.empty() ? plan::MakeLimit(rows, 0) : Matching(rows, targets, wanted, sources);
}

plan::ExpressionPtr Comparable(const plan::ExpressionPtr& value) {
  return value->type.IsNested() || value->type.Is(TypeId::kVariant) ? incremental::ExactKey(value) : value;
}

Schema SharedColumns(const plan::PlanPtr& rows, const plan::PlanPtr& others) {
  Schema columns = plan::SchemaOf(*rows);
  std::erase_if(columns, [&](const Field& field) { return !FindField(plan::SchemaOf(*others), field.name); });
  return columns;
}

plan::PlanPtr Renamed(const plan::PlanPtr& rows, const plan::Columns& columns) {
  const plan::PlanPtr copy = plan::MakeCopy(rows);
  plan::Expressions values = plan::MakeReferences(copy->columns);
  values.resize(columns.size());
  return plan::MakePlan(plan::Project{std::move(values)}, columns, {copy});
}

plan::PlanPtr UnionAll(const plan::PlanPtr& first, const plan::PlanPtr& second) {
  if (!first || !second) return first ? first : second;
  return plan::MakeUnionAll(first->columns, {plan::MakeCopy(first), plan::MakeCopy(second)});
}

plan::PlanPtr Without(const plan::PlanPtr& rows, const plan::PlanPtr& others) {
  return others ? AntiJoin(rows, rows->columns, others) : rows;
}

plan::PlanPtr ScanWithAddresses(const plan::Table& table) {
  const auto* source = engine::TableStorage(table).In<engine::DeltaSource>();
  if (source == nullptr) return nullptr;
  return plan::MakeScan(std::make_shared<engine::DeltaSource>(source->name(), source->snapshot(), source->files(),
                                                              engine::RowAddress::kInclude));
}

plan::PlanPtr WithoutAddresses(const plan::PlanPtr& rows) {
  return plan::MakeSelection(rows, {rows->columns.begin(), rows->columns.end() - 2});
}

plan::PlanPtr OnlyAddresses(const plan::PlanPtr& rows) {
  return plan::MakeSelection(rows, {rows->columns.end() - 2, rows->columns.end()});
}

plan::PlanPtr MergeByAddress(const plan::PlanPtr& first, const plan::PlanPtr& second) {
  if (!first || !second) return UnionAll(first, second);
  return UnionAll(first, AntiJoin(second, OnlyAddresses(second)->columns, OnlyAddresses(first)));
}

std::set<plan::ColumnId> FindVolatileColumns(const plan::PlanPtr& query, plan::Volatility least) {
  std::set<plan::ColumnId> found;
  const auto is_volatile = [&](const plan::ExpressionPtr& value) {
    return plan::VolatilityOf(value) >= least ||
           std::ranges::any_of(plan::ColumnsIn(value), [&](plan::ColumnId id) { return found.contains(id); });
  };
  plan::VisitPlans(query, [&](const plan::PlanPtr& node) {
    const plan::Expressions values = plan::ExpressionsOf(*node);
    for (size_t index = 0; index < node->columns.size(); ++index) {
      const plan::ColumnId id = node->columns[index].id;
      const auto passes_on = [&](const plan::PlanPtr& input) {
        return std::ranges::count(input->columns, id, &plan::Column::id) > 0;
      };
      const auto gives_volatile = [&](const plan::PlanPtr& input) { return found.contains(input->columns[index].id); };
      bool is_so = false;
      if (node->As<plan::SetOperation>() != nullptr) {
        is_so = std::ranges::any_of(node->inputs, gives_volatile);
      } else if (node->As<plan::Project>() != nullptr || node->As<plan::Aggregate>() != nullptr) {
        is_so = index < values.size() && is_volatile(values[index]);
      } else {
        is_so = std::ranges::none_of(node->inputs, passes_on) && std::ranges::any_of(values, is_volatile);
      }
      if (is_so) found.insert(id);
    }
  });
  return found;
}

plan::PlanPtr WithoutVolatileColumns(const plan::PlanPtr& query) {
  const std::set<plan::ColumnId> ids = FindVolatileColumns(query, plan::Volatility::kDate);
  plan::Columns columns = query->columns;
  std::erase_if(columns, [&](const plan::Column& column) { return ids.contains(column.id); });
  return plan::MakeSelection(query, std::move(columns));
}

}  // namespace mlv::trace
