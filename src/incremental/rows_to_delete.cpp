#include "incremental/rows_to_delete.h"

#include <algorithm>
#include <set>

#include "base/append.h"
#include "incremental/keys.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// Adds a column that numbers the rows of each partition from 1.
plan::PlanPtr Numbered(const plan::PlanPtr& rows, const plan::Expressions& partition) {
  const plan::ExpressionPtr call =
      plan::MakeExpression(plan::WindowCall{.partition_count = partition.size()}, TypeId::kInt,
                           Concatenate({plan::MakeAggregateCall("row_number", {})}, partition));
  return plan::MakePlan(plan::Window{{call}}, Concatenate(rows->columns, {plan::NewColumn("number", TypeId::kInt)}),
                        {rows});
}

size_t CountDistinctValues(const std::vector<Row>& rows, size_t column) {
  const auto is_less = [](const Value* left, const Value* right) { return Compare(*left, *right) < 0; };
  std::set<const Value*, decltype(is_less)> values;
  for (const Row& row : rows) values.insert(&row[column]);
  return values.size();
}

/// The positions of the columns that best tell the rows to delete apart, judged by a sample of them.
std::vector<size_t> ChooseSelectiveColumns(const plan::PlanPtr& to_delete, const plan::Columns& columns,
                                           const plan::PlanPtr& stored, Workspace& workspace) {
  constexpr int64_t kSampleRows = 512;
  const std::vector<Row> sample = workspace.Read(plan::MakeLimit(plan::MakeSelection(to_delete, columns), kSampleRows));
  std::vector<size_t> candidates;
  std::vector<size_t> distinct(columns.size());
  std::vector<bool> may_be_key(columns.size());
  for (size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].type.IsNested()) continue;
    candidates.push_back(index);
    distinct[index] = CountDistinctValues(sample, index);
    may_be_key[index] = workspace.CountRowsPerKey(stored, {plan::MakeReference(stored->columns[index])}) <= 1;
  }
  // A sample often has no repeats in a column whose range is too narrow for a key. Of equally good columns, integers
  // are the quickest to read.
  std::ranges::stable_sort(candidates, std::greater(), [&](size_t index) {
    const bool is_likely_key = may_be_key[index] && 2 * distinct[index] >= sample.size();
    return std::tuple(is_likely_key, distinct[index], columns[index].type.IsIntegral());
  });
  const bool has_key = !candidates.empty() && std::ssize(sample) >= workspace.thresholds().convincing_sample_rows &&
                       distinct[candidates[0]] == sample.size();
  candidates.resize(std::min<size_t>(candidates.size(), has_key ? 1 : 2));
  return candidates;
}

Keys FindSelectiveKeys(const plan::PlanPtr& to_delete, const plan::Columns& columns, const StoredRows& stored,
                       Workspace& workspace) {
  std::vector<KeyPart> parts;
  const std::vector<size_t> selective = stored.key_columns.empty()
                                            ? ChooseSelectiveColumns(to_delete, columns, stored.scan, workspace)
                                            : stored.key_columns;
  for (const size_t index : Concatenate(stored.partition_columns, selective)) {
    parts.push_back({.target = plan::MakeReference(stored.scan->columns[index]),
                     .source = plan::MakeReference(columns[index]),
                     .matches_null = true});
  }
  return FindKeys(to_delete, std::move(parts), workspace);
}

}  // namespace

RowsToDelete FindRowsToDelete(const Change& change, const plan::Columns& columns, const StoredRows& stored,
                              Workspace& workspace) {
  const plan::ExpressionPtr weight = plan::MakeReference(change.weight);
  const plan::ExpressionPtr copies = plan::MakeCall("negative", {weight});
  const HeldRows to_delete =
      workspace.Hold(Numbered(plan::MakeFilter(change.rows, plan::MakeCall("<", {weight, plan::MakeInt(0)})), {}));
  if (to_delete.count == 0) return {};
  const plan::PlanPtr total = plan::MakeAggregate(to_delete.plan, {}, {plan::MakeAggregateCall("sum", {copies})});
  const int64_t count = change.has_unit_weights ? to_delete.count.value() : workspace.Read(total)[0][0].integer();

  const plan::Columns& stored_columns = stored.scan->columns;
  const plan::Columns address(stored_columns.begin() + std::ssize(columns), stored_columns.end());
  const Keys keys = stored.is_small ? Keys() : FindSelectiveKeys(to_delete.plan, columns, stored, workspace);
  const plan::PlanPtr candidates = WithKeys(ScanForKeys(stored.scan, keys, workspace), keys);
  if (workspace.CountInputRows(stored.scan) > workspace.thresholds().confirmed_view_rows && !keys.parts.empty()) {
    // Every row to delete is a candidate. So if there are no more candidates than that, no other column need be read.
    const HeldRows found = workspace.Hold(plan::MakeLimit(plan::MakeSelection(candidates, address), count + 1));
    if (found.count <= count) return {.addresses = found.plan, .count = count};
  }

  plan::Expressions equalities;
  for (size_t index = 0; index < columns.size(); ++index) {
    equalities.push_back(plan::MakeCall(
        "<=>", {ExactKey(plan::MakeReference(stored_columns[index])), ExactKey(plan::MakeReference(columns[index]))}));
  }
  const plan::PlanPtr twins =
      Numbered(plan::MakeJoin(plan::JoinKind::kInner, candidates, to_delete.plan, plan::MakeConjunction(equalities)),
               {plan::MakeReference(to_delete.plan->columns.back())});
  const plan::ExpressionPtr is_needed = plan::MakeCall("<=", {plan::MakeReference(twins->columns.back()), copies});
  return {.addresses = plan::MakeSelection(plan::MakeFilter(twins, is_needed), address), .count = count};
}

}  // namespace mlv::incremental
