
#include "base/append.h"
#include "incremental/lookup.h"
#include "incremental/partial_aggregates.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// Where a row of partial results comes from.
enum class Origin : uint8_t { kStored, kInserted, kDeleted };

/// Groups the stored, inserted and deleted partial results together.
class PartialMerger {
 public:
  explicit PartialMerger(const SplitAggregate& split)
      : split_(split),
        partials_(std::get<plan::Aggregate>(split.partials->node)),
        columns_(split.key_columns()),
        groups_{.keys = plan::MakeReferences(columns_)} {}

  void AddRows(const plan::PlanPtr& rows, Origin origin) {
    terms_.push_back(plan::MakeExtension(rows, {plan::MakeInt(static_cast<int>(origin))}, {origin_}));
  }

  /// Returns the merged partial results, and one more column that is TRUE for a group whose results are unknown.
  plan::PlanPtr Merged() && {
    plan::Expressions values = groups_.keys;
    for (size_t index = 0; index < split_.merges.size(); ++index) values.push_back(MergePartial(index));
    values.push_back(plan::MakeCall("<=>", {plan::MakeCall("or", unknown_if_), plan::MakeBoolean(true)}));
    const plan::PlanPtr all = plan::MakeUnionAll(terms_[0]->columns, terms_);
    return plan::MakePlan(plan::Project{std::move(values)},
                          Concatenate(split_.partials->columns, {plan::NewColumn("is_unknown", TypeId::kBoolean)}),
                          {plan::MakePlan(std::move(groups_), std::move(columns_), {all})});
  }

 private:
  plan::ExpressionPtr Is(Origin origin) const {
    return plan::MakeCall("=", {plan::MakeReference(origin_), plan::MakeInt(static_cast<int>(origin))});
  }
  plan::ExpressionPtr IsNot(Origin origin) const { return plan::MakeCall("not", {Is(origin)}); }

  /// Adds an aggregate over the rows that meet the condition `rows`, or over all if that is null, and returns its
  /// column.
  plan::ExpressionPtr Over(const plan::ExpressionPtr& rows, std::string_view function,
                           const plan::ExpressionPtr& value) {
    const plan::ExpressionPtr call = plan::MakeCall(function, {value});
    groups_.aggregates.push_back(rows ? plan::WithFilter(call, rows) : call);
    columns_.push_back(plan::NewColumn("merged", groups_.aggregates.back()->type));
    return plan::MakeReference(columns_.back());
  }

  plan::ExpressionPtr MergePartial(size_t index) {
    const plan::ExpressionPtr value = plan::MakeReference(split_.partials->columns[partials_.keys.size() + index]);
    const Merge merge = split_.merges[index];
    const std::string_view function = MergingFunction(partials_.aggregates[index], merge);
    if (merge == Merge::kAdd) {
      const plan::ExpressionPtr term = plan::MakeIf(Is(Origin::kDeleted), plan::MakeCall("negative", {value}), value);
      return Over(nullptr, function, term);
    }
    if (merge == Merge::kKeep) {
      unknown_if_.push_back(plan::MakeCall(">", {Over(IsNot(Origin::kStored), "count", value), plan::MakeInt(0)}));
      return Over(Is(Origin::kStored), "first", value);
    }
    plan::ExpressionPtr extreme = Over(IsNot(Origin::kDeleted), function, value);
    unknown_if_.push_back(
        plan::MakeCall(merge == Merge::kLeast ? "<=" : ">=", {Over(Is(Origin::kDeleted), function, value), extreme}));
    return extreme;
  }

  const SplitAggregate& split_;
  const plan::Aggregate& partials_;
  plan::Columns columns_;
  plan::Aggregate groups_;
  plan::Column origin_ = plan::NewColumn("origin", TypeId::kInt);
  std::vector<plan::PlanPtr> terms_;
  plan::Expressions unknown_if_{plan::MakeBoolean(false)};
};

/// The partial results of the inserted and of the deleted rows. Either is null if there are no such rows.
struct ChangedPartials {
  plan::PlanPtr inserted;
  plan::PlanPtr deleted;
};

plan::PlanPtr MergePartials(const SplitAggregate& split, const plan::PlanPtr& before, const ChangedPartials& change,
                            Workspace& workspace) {
  PartialMerger merger(split);
  merger.AddRows(before, Origin::kStored);
  if (change.inserted) merger.AddRows(change.inserted, Origin::kInserted);
  if (change.deleted) merger.AddRows(change.deleted, Origin::kDeleted);
  plan::PlanPtr merged = std::move(merger).Merged();

  const plan::Columns& columns = split.partials->columns;
  const plan::Columns keys = split.key_columns();
  // A group goes with its last row, but a total over all rows stays.
  const plan::ExpressionPtr has_rows =
      plan::MakeCall(">", {plan::MakeReference(columns[keys.size()]), plan::MakeInt(0)});
  if (!keys.empty()) merged = plan::MakeFilter(merged, has_rows);
  if (split.OnlyAdds()) return plan::MakeSelection(merged, columns);
  merged = workspace.Hold(merged).plan;

  const plan::ExpressionPtr is_unknown = plan::MakeReference(merged->columns.back());
  plan::PlanPtr known = plan::MakeSelection(plan::MakeFilter(merged, plan::MakeCall("not", {is_unknown})), columns);
  const HeldRows unknown = workspace.Hold(plan::MakeFilter(merged, is_unknown));
  if (unknown.count == 0) return known;
  const Keys unknown_keys = FindKeys(unknown.plan, GroupKeyParts(plan::MakeReferences(keys)), workspace);
  return plan::MakeUnionAll(columns, {known, Restrict(split.partials, unknown_keys, workspace)});
}

ChangedPartials PartialsOf(const SplitAggregate& split, const Change& change) {
  ChangedPartials changed;
  if (change.has_insertions) changed.inserted = plan::WithInputs(split.partials, {InsertedRows(change)});
  if (change.has_deletions) changed.deleted = plan::WithInputs(split.partials, {InsertedRows(Reversed(change))});
  return changed;
}

}  // namespace

plan::PlanPtr MergeAllGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                             Workspace& workspace) {
  return workspace.Hold(MergePartials(split, before, PartialsOf(split, change), workspace)).plan;
}

TouchedGroups MergeTouchedGroups(const SplitAggregate& split, const plan::PlanPtr& before, const Change& change,
                                 Workspace& workspace) {
  ChangedPartials changed = PartialsOf(split, change);
  const plan::Columns& columns = split.partials->columns;
  const plan::Columns keys = split.key_columns();
  std::vector<plan::PlanPtr> terms;
  for (plan::PlanPtr* term : {&changed.inserted, &changed.deleted}) {
    if (*term) terms.push_back(*term = workspace.Hold(*term).plan);
  }
  const plan::PlanPtr both = terms.size() == 1 ? terms[0] : plan::MakeUnionAll(columns, terms);
  const Keys touched = FindKeys(plan::MakeSelection(both, keys), GroupKeyParts(plan::MakeReferences(keys)), workspace);
  const plan::PlanPtr removed = workspace.Hold(Restrict(before, touched, workspace)).plan;
  return {
      .removed = removed,
      .added = workspace.Hold(MergePartials(split, plan::MakeSelection(removed, columns), changed, workspace)).plan};
}

}  // namespace mlv::incremental
