#include "incremental/rows_to_delete.h"

#include <algorithm>
#include <optional>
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
                           Concatenate({plan::MakeCall("row_number", {})}, partition));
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

/// The number of rows to delete, and the period of time that they span.
struct Period {
  int64_t count = 0;
  /// Conditions on the stored rows: their first date or time columns lie within the range of the rows to delete.
  plan::Expressions conditions;

  plan::PlanPtr Within(const plan::PlanPtr& rows) const {
    return conditions.empty() ? rows : plan::MakeFilter(rows, plan::MakeConjunction(conditions));
  }
};

/// Views tend to be stored in time order and to lose their oldest rows. This reads only the deletions' time columns.
Period FindPeriod(const Change& deletions, const plan::Columns& columns, const StoredRows& stored,
                  Workspace& workspace) {
  constexpr size_t kMostColumns = 2;
  std::vector<size_t> positions;
  plan::Expressions summary;
  for (size_t index = 0; index < columns.size() && positions.size() < kMostColumns; ++index) {
    if (!columns[index].type.IsDatetime()) continue;
    positions.push_back(index);
    const plan::ExpressionPtr value = plan::MakeReference(columns[index]);
    Append(summary, {plan::MakeCall("min", {value}), plan::MakeCall("max", {value}),
                     plan::MakeCall("max", {plan::MakeCall("isnull", {value})})});
  }
  if (positions.empty()) return {};
  summary.push_back(plan::MakeCall("sum", {plan::MakeReference(deletions.weight)}));
  const Row found = workspace.Read(plan::MakeAggregate(deletions.rows, {}, std::move(summary))).at(0);
  if (found.back().is_null()) return {};
  Period period{.count = -found.back().integer()};
  for (size_t index = 0; index < positions.size(); ++index) {
    if (found[(3 * index) + 2].boolean()) continue;
    const plan::ExpressionPtr value = plan::MakeReference(stored.scan->columns[positions[index]]);
    period.conditions.push_back(plan::MakeCall(">=", {value, plan::MakeLiteral(found[3 * index], value->type)}));
    period.conditions.push_back(plan::MakeCall("<=", {value, plan::MakeLiteral(found[(3 * index) + 1], value->type)}));
  }
  return period;
}

/// For each row to delete, finds as many stored rows as it has copies, by comparing all columns.
plan::PlanPtr FindIdenticalRows(const plan::PlanPtr& candidates, const Change& deletions, const plan::Columns& columns,
                                Workspace& workspace) {
  // Equal rows must be counted together.
  const Change distinct = Net(deletions);
  const plan::PlanPtr numbered = workspace.Hold(Numbered(distinct.rows, {})).plan;
  plan::Expressions equalities;
  for (size_t index = 0; index < columns.size(); ++index) {
    equalities.push_back(plan::MakeCall("<=>", {ExactKey(plan::MakeReference(candidates->columns[index])),
                                                ExactKey(plan::MakeReference(columns[index]))}));
  }
  const plan::PlanPtr matches =
      Numbered(plan::MakeJoin(plan::JoinKind::kInner, candidates, numbered, plan::MakeConjunction(equalities)),
               {plan::MakeReference(numbered->columns.back())});
  const plan::ExpressionPtr copies = plan::MakeCall("negative", {plan::MakeReference(distinct.weight)});
  return plan::MakeFilter(matches, plan::MakeCall("<=", {plan::MakeReference(matches->columns.back()), copies}));
}

plan::PlanPtr AddressesOf(const plan::PlanPtr& rows, const StoredRows& stored) {
  return plan::MakeSelection(rows, {stored.scan->columns.end() - 2, stored.scan->columns.end()});
}

/// The candidates include every row to delete. So if there are no more than `count`, no other column need be compared.
std::optional<RowsToDelete> FindByCount(const plan::PlanPtr& candidates, int64_t count, const StoredRows& stored,
                                        Workspace& workspace) {
  if (workspace.CountInputRows(stored.scan) <= workspace.thresholds().confirmed_view_rows) return std::nullopt;
  const HeldRows found = workspace.Hold(plan::MakeLimit(AddressesOf(candidates, stored), count + 1));
  return found.count <= count ? std::optional(RowsToDelete{.addresses = found.plan, .count = count}) : std::nullopt;
}

}  // namespace

RowsToDelete FindRowsToDelete(Change deletions, const plan::Columns& columns, const StoredRows& stored,
                              Workspace& workspace) {
  // For fewer rows than this many key lists, a lookup by keys is as quick as one by period.
  constexpr int64_t kListsPerPeriod = 50;
  const bool are_many = workspace.CountInputRows(deletions.rows) > kListsPerPeriod * workspace.thresholds().listed_keys;
  const Period period = are_many && !stored.is_small ? FindPeriod(deletions, columns, stored, workspace) : Period();
  if (!period.conditions.empty()) {
    if (const auto found = FindByCount(period.Within(stored.scan), period.count, stored, workspace)) return *found;
  }

  const HeldRows held = workspace.Hold(deletions.rows);
  if (held.count == 0) return {};
  deletions.rows = held.plan;
  const plan::PlanPtr total =
      plan::MakeAggregate(held.plan, {}, {plan::MakeCall("sum", {plan::MakeReference(deletions.weight)})});
  const int64_t count = deletions.has_unit_weights ? held.count.value() : -workspace.Read(total)[0][0].integer();
  const Keys keys = stored.is_small ? Keys() : FindSelectiveKeys(held.plan, columns, stored, workspace);
  const plan::PlanPtr scan = ScanForKeys(stored.scan, keys, workspace);
  if (!keys.parts.empty()) {
    if (const auto found = FindByCount(WithKeys(scan, keys), count, stored, workspace)) return *found;
  }
  const plan::PlanPtr matches = FindIdenticalRows(WithKeys(period.Within(scan), keys), deletions, columns, workspace);
  return {.addresses = AddressesOf(matches, stored), .count = count};
}

}  // namespace mlv::incremental
