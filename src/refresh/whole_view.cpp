#include "refresh/whole_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "incremental/lookup.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "refresh/workspaces.h"
#include "write/row_text.h"

namespace mlv::refresh {
namespace {

plan::PlanPtr WithWholeKeys(const plan::PlanPtr& rows, const plan::Columns& key) {
  plan::Expressions terms;
  for (const plan::Column& column : key) terms.push_back(plan::MakeCall("isnotnull", {plan::MakeReference(column)}));
  return plan::MakeFilter(rows, plan::MakeConjunction(std::move(terms)));
}

/// Returns the condition that `key` equals the first columns of `other`.
plan::ExpressionPtr HasKeyOf(const plan::PlanPtr& other, const plan::Columns& key, const plan::Settings& settings) {
  plan::Expressions terms;
  for (const plan::Column& column : key) {
    terms.push_back(plan::MakeCall("=", plan::MakeReferences({column, other->columns[terms.size()]}), settings));
  }
  return plan::MakeConjunction(std::move(terms));
}

int64_t ComputeCount(const Judge& judge, const plan::PlanPtr& rows, const plan::ExpressionPtr& aggregate) {
  const Value count = judge.engine.Collect(
      {.plan = plan::MakeAggregate(rows, {}, {aggregate}), .clock_micros = judge.clock_micros})[0][0];
  return count.is_null() ? 0 : count.integer();
}

/// Returns examples of the rows' keys for a message: ", such as (id = 1), (id = 2)".
std::string DescribeKeys(const Judge& judge, const plan::PlanPtr& rows, const plan::Columns& key) {
  constexpr int64_t kKeysShown = 3;
  const plan::PlanPtr keys = plan::MakeSort(plan::MakeDistinct(plan::MakeSelection(rows, key)),
                                            plan::MakeReferences(key), std::vector<plan::SortOrder>(key.size()));
  const std::vector<Row> examples =
      judge.engine.Collect({.plan = plan::MakeLimit(keys, kKeysShown), .clock_micros = judge.clock_micros});
  return ", such as " + write::DescribeRows(key, examples, judge.settings);
}

/// Returns "a = 1 and b = 'x'". `repeated` starts with the values of the key's columns.
std::string DescribeRepeatedKey(const plan::Columns& key, const Row& repeated, const plan::Settings& settings) {
  std::vector<std::string> cells;
  for (const plan::Column& column : key) {
    const Value& value = repeated[cells.size()];
    const std::string text =
        value.is_null() ? "NULL" : FormatValue(value, column.type, TimeZone::Get(settings.time_zone));
    const bool is_text = column.type.Is(TypeId::kString) && !value.is_null();
    cells.push_back(fmt::format("{} = {}", QuoteIfNeeded(column.name), is_text ? QuoteString(text) : text));
  }
  return fmt::to_string(fmt::join(cells, " and "));
}

}  // namespace

StagedView::StagedView(write::StagedCommit& commit, const view::BoundView& view, std::vector<delta::AddFile> added)
    : lake_(&commit.lake()),
      columns_(view.columns()),
      staged_(commit.transaction().Preview()),
      added_(std::move(added)) {}

plan::PlanPtr StagedView::AllRows() const {
  return plan::MakePlan(plan::Scan{std::make_shared<engine::DeltaSource>(std::vector<std::string>{"view"}, staged_)},
                        columns_);
}

plan::PlanPtr StagedView::AddedRows() const {
  return plan::MakePlan(
      plan::Scan{std::make_shared<engine::DeltaSource>(std::vector<std::string>{"view"}, staged_, added_)}, columns_);
}

plan::PlanPtr StagedView::RepeatedKeys(const plan::Columns& key, bool of_added_rows) const {
  const plan::Expressions values = plan::MakeReferences(key);
  plan::PlanPtr rows = AllRows();
  if (of_added_rows && added_.size() < staged_->files().size()) {
    EngineWorkspace workspace(lake_->engine(), 0);
    const auto keys =
        incremental::FindKeys(plan::MakeSelection(AddedRows(), key), incremental::GroupKeyParts(values), workspace);
    rows = incremental::Restrict(rows, keys, workspace);
  }
  const plan::PlanPtr groups = plan::MakeAggregate(rows, values, {plan::MakeCall("count", {})});
  return plan::MakeFilter(groups, plan::MakeCall(">", {plan::MakeReference(groups->columns.back()), plan::MakeInt(1)}));
}

Judgement Judge::operator()(const view::UniqueKey& key) const {
  if (held_before && !view.has_added_rows()) return {};
  const plan::PlanPtr groups = view.RepeatedKeys(key.columns, held_before);
  const plan::PlanPtr repeated = WithWholeKeys(groups, {groups->columns.begin(), groups->columns.end() - 1});
  const int64_t count =
      ComputeCount(*this, repeated, plan::MakeCall("sum", {plan::MakeReference(repeated->columns.back())}));
  if (count == 0) return {};
  const plan::PlanPtr rows =
      plan::MakeJoin(plan::JoinKind::kSemi, view.AllRows(), repeated, HasKeyOf(repeated, key.columns, settings));
  return {.violations = count,
          .fault = Counted(count, "row") + " share their key with another",
          .evidence = DescribeKeys(*this, rows, key.columns),
          .rows = plan::MakeSort(rows, plan::MakeReferences(key.columns),
                                 std::vector<plan::SortOrder>(key.columns.size()))};
}

Judgement Judge::operator()(const view::ForeignKey& key) const {
  if (held_before && !view.has_added_rows()) return {};
  const plan::PlanPtr parent =
      key.parent ? key.parent : plan::MakeCopy(plan::MakeSelection(view.AllRows(), key.own_columns));
  const plan::PlanPtr children = WithWholeKeys(held_before ? view.AddedRows() : view.AllRows(), key.columns);
  const plan::ExpressionPtr is_parent = HasKeyOf(parent, key.columns, settings);
  EngineWorkspace workspace(engine, clock_micros);
  const plan::PlanPtr orphans =
      held_before ? incremental::LookupJoin(plan::JoinKind::kAnti, children, parent, is_parent, workspace)
                  : plan::MakeJoin(plan::JoinKind::kAnti, children, parent, is_parent);
  const int64_t count = ComputeCount(*this, orphans, plan::MakeCall("count", {}));
  if (count == 0) return {};
  return {.violations = count,
          .fault = fmt::format("{} lacks the key of {}", key.parent_name, Counted(count, "row")),
          .evidence = DescribeKeys(*this, orphans, key.columns),
          .rows = orphans};
}

Judgement Judge::operator()(const plan::BoundCheck& check) const {
  const plan::PlanPtr results =
      plan::MakePlan(plan::Aggregate{.aggregates = check.aggregates}, check.results, {view.AllRows()});
  const plan::PlanPtr violated = plan::MakeFilter(results, engine::Violates({.predicate = check.condition}));
  const std::vector<Row> found = engine.Collect({.plan = violated, .clock_micros = clock_micros});
  if (found.empty()) return {};
  plan::Columns named = check.results;
  for (size_t index = 0; index < named.size(); ++index) {
    named[index].name = check.aggregates[index]->As<plan::AggregateCall>()->call.function->name;
  }
  return {.violations = 1,
          .fault = "the view as a whole does not pass",
          .evidence = " " + write::DescribeRows(named, found, settings)};
}

Judgement Judge::operator()(const ast::DropLimitRule& limit) const {
  const int64_t all = totals.rows + totals.rows_dropped;
  const auto dropped = static_cast<double>(totals.rows_dropped);
  // The limit is decimal text, so a share that equals it may come out a hair above.
  constexpr double kRounding = 1e-12;
  const double most = limit.is_percent ? limit.most * static_cast<double>(all) / 100 * (1 + kRounding) : limit.most;
  if (dropped <= most) return {};
  return {.violations = 1,
          .fault = fmt::format("{} of {} are dropped ({:.3g}%), and the limit is {}{}",
                               WithThousands(totals.rows_dropped), Counted(all, "row"),
                               100 * dropped / static_cast<double>(all), limit.most, limit.is_percent ? "%" : "")};
}

std::optional<Error> FindFalseHint(write::StagedCommit& commit, const view::BoundView& view,
                                   const lake::ObjectName& name, const std::vector<delta::AddFile>& added) {
  if (view.definition.hints.empty() || added.empty()) return std::nullopt;
  const StagedView staged(commit, view, added);
  for (const lake::UniqueHint& hint : view.definition.hints) {
    plan::Columns key;
    for (const std::string& column : hint.columns) {
      key.push_back(view.plan->columns[lake::RequireColumn(view.schema, column, name.Quoted())]);
    }
    const std::vector<Row> found =
        commit.engine().Collect({.plan = plan::MakeLimit(staged.RepeatedKeys(key, true), 1)});
    if (found.empty()) continue;
    const std::string statement = fmt::format("the hint {} of {} is false: {} have ", Quote(hint.name), name.Quoted(),
                                              Counted(found[0].back().integer(), "row"));
    return Error(
        {.code = ErrorCode::kHintViolation,
         .message = statement + DescribeRepeatedKey(key, found[0], view.definition.settings),
         .hint = "Nothing was changed. Remove the duplicates, or the hint: incremental refresh does not need one.",
         .without_values = statement + "one key"});
  }
  return std::nullopt;
}

}  // namespace mlv::refresh
