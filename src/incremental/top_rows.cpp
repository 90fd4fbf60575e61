#include "incremental/top_rows.h"

#include <algorithm>

#include "base/append.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

plan::PlanPtr BothOf(const plan::PlanPtr& first, const plan::PlanPtr& second) {
  return plan::MakeUnionAll(first->columns, {first, second});
}

}  // namespace

std::optional<TopRows> TopRows::Of(const plan::PlanPtr& node, Workspace& workspace) {
  constexpr int64_t kMostTaken = 20'000;
  const auto* limit = node->As<plan::Limit>();
  if (limit == nullptr || !limit->count || *limit->count > kMostTaken || limit->offset > kMostTaken)
    return std::nullopt;
  const auto* sort = node->inputs[0]->As<plan::Sort>();
  if (sort == nullptr || std::ranges::any_of(sort->keys, plan::HasSubquery)) return std::nullopt;
  return TopRows(node, *limit->count + limit->offset, workspace);
}

TopRows::TopRows(const plan::PlanPtr& limit, int64_t needed, Workspace& workspace)
    : limit_(limit),
      sort_(limit->inputs[0]),
      needed_(needed),
      kept_(needed + (needed / 2) + workspace.thresholds().spare_top_rows),
      workspace_(&workspace) {}

plan::Columns TopRows::columns() const { return Concatenate(input()->columns, {flag_}); }

plan::PlanPtr TopRows::Results(const plan::PlanPtr& state) const {
  return plan::WithInputs(limit_, {plan::WithInputs(sort_, {RowsOf(state, false)})});
}

plan::PlanPtr TopRows::Flagged(const plan::PlanPtr& rows, bool is_bound) const {
  return plan::MakeExtension(rows, {plan::MakeBoolean(is_bound)}, {flag_});
}

plan::PlanPtr TopRows::RowsOf(const plan::PlanPtr& state, bool is_bound) const {
  const plan::ExpressionPtr flag = plan::MakeReference(flag_);
  return plan::MakeSelection(plan::MakeFilter(state, is_bound ? flag : plan::MakeCall("not", {flag})),
                             input()->columns);
}

/// The rows that sort strictly before the bound, which has the same columns and at most one row.
plan::PlanPtr TopRows::Before(const plan::PlanPtr& rows, const plan::PlanPtr& bound) const {
  const auto& sort = std::get<plan::Sort>(sort_->node);
  const plan::PlanPtr all = BothOf(Flagged(rows, false), Flagged(bound, true));
  // The default frame reaches to the last row that ties with the current one.
  const plan::ExpressionPtr call =
      plan::MakeExpression(plan::WindowCall{.order = sort.order}, TypeId::kBoolean,
                           Concatenate({plan::MakeCall("bool_or", {plan::MakeReference(flag_)})}, sort.keys));
  const plan::Column is_reached = plan::NewColumn("is_reached", TypeId::kBoolean);
  const plan::PlanPtr marked = plan::MakePlan(plan::Window{{call}}, Concatenate(all->columns, {is_reached}), {all});
  return plan::MakeSelection(plan::MakeFilter(marked, plan::MakeCall("not", {plan::MakeReference(is_reached)})),
                             rows->columns);
}

HeldRows TopRows::HoldState(const plan::PlanPtr& rows, const plan::PlanPtr& bound) const {
  return workspace_->Hold(BothOf(Flagged(rows, false), Flagged(bound, true)));
}

plan::PlanPtr TopRows::Cut(const plan::PlanPtr& rows) const {
  const HeldRows top = workspace_->Hold(plan::MakeLimit(plan::WithInputs(sort_, {rows}), kept_ + 1));
  if (top.count <= kept_) return workspace_->Hold(Flagged(top.plan, false)).plan;
  const plan::PlanPtr bound = plan::MakeLimit(plan::WithInputs(sort_, {top.plan}), 1, kept_);
  const HeldRows state = HoldState(Before(top.plan, bound), bound);
  return state.count > needed_ ? state.plan : nullptr;
}

plan::PlanPtr TopRows::Advance(const plan::PlanPtr& state, const Change& change) const {
  if (change.empty()) return state;
  const HeldRows bound = workspace_->Hold(RowsOf(state, true));
  const plan::PlanPtr changed = plan::MakeSelection(change.rows, Concatenate(input()->columns, {change.weight}));
  const Change relevant =
      Hold(change.WithRows(Before(changed, plan::MakeExtension(bound.plan, {plan::MakeInt(0)}, {change.weight}))),
           *workspace_);
  if (relevant.empty()) return state;
  const Change merged = Net(Sum(input()->columns, {Insertion(RowsOf(state, false)), relevant}));
  const HeldRows after = HoldState(plan::MakeSelection(InsertedRows(merged), input()->columns), bound.plan);
  if (bound.count > 0 && after.count <= needed_) return nullptr;
  const plan::PlanPtr shorter = after.count > (2 * kept_) + 1 ? Cut(RowsOf(after.plan, false)) : nullptr;
  return shorter ? shorter : after.plan;
}

}  // namespace mlv::incremental
