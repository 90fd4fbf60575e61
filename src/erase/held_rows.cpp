#include "erase/held_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "plan/column_lineage.h"
#include "plan/conform.h"
#include "plan/transform.h"
#include "state/erased_rows.h"
#include "state/ingested_files.h"
#include "state/ingested_rows.h"
#include "state/kept_rows.h"
#include "view/history/guards.h"
#include "view/history/kept_columns.h"
#include "view/rejects.h"
#include "write/record_commit.h"

namespace mlv::erase {
namespace {

bool KeepsRowsBeside(const lake::Record& record) { return record.history && !record.history->kept.empty(); }

/// Returns what the flows would add to `flows.kept[kept]` if each stream were its whole table, or null if no flow adds
/// to those rows any more.
plan::PlanPtr RowsOfCaptures(const view::BoundFlows& flows, size_t kept, const view::StoredInputs& stored_inputs) {
  plan::PlanPtr all;
  for (const view::BoundFlow& flow : flows.flows) {
    std::map<plan::TablePtr, plan::PlanPtr> whole;
    for (const view::BoundStream& stream : flow.streams)
      whole[stream.stand_in] =
          plan::MakeScan(stream.table ? stream.table->rows : stored_inputs.RequireIngested(stream.slot));
    if (flow.snapshots) {
      for (const plan::TablePtr& version : {flow.snapshots->last_version, flow.snapshots->current_version}) {
        if (version) whole[version] = plan::MakeValues(version->schema(), {{Value()}});
      }
    }
    for (const view::Capture& capture : flow.captures) {
      if (capture.kept != kept) continue;
      const plan::PlanPtr rows = plan::ReplaceTables(flow.snapshots ? flow.snapshots->rows : capture.rows, whole);
      all = trace::UnionAll(all, plan::ConformRows(rows, flows.kept[kept].stored.schema, {}));
    }
  }
  if (!all) return nullptr;
  plan::Columns columns = all->columns;
  std::erase_if(columns, [](const plan::Column& column) { return column.name.starts_with("__mlv_"); });
  return trace::WithoutVolatileColumns(plan::MakeSelection(all, std::move(columns)));
}

/// Returns the stored rows that have a value in a column which is not among `filled`, or null if all columns are.
plan::PlanPtr WithFormerValues(const plan::PlanPtr& stored, const Schema& filled) {
  plan::Columns former = trace::WithoutAddresses(stored)->columns;
  std::erase_if(former, [&](const plan::Column& column) { return FindField(filled, column.name).has_value(); });
  return former.empty() ? nullptr : plan::MakeFilter(stored, MakeDisjunction(MakeTestsForValues(former)));
}

/// Restates a condition on a table as one on the `kept` columns that copy its columns, if one of those is `former`. It
/// requires a value in each, since rows that were kept without a column have NULL there.
std::optional<NamedCondition> OnFormerCopies(NamedCondition condition, const plan::Table& table, bool is_stream,
                                             const Schema& kept, const Schema& former) {
  const Schema& own = table.schema();
  const Schema candidates = Concatenate(former, kept);
  bool has_former = false;
  for (plan::Column& column : condition.columns) {
    const std::optional<size_t> index = FindField(own, column.name);
    const auto copy = std::ranges::find_if(
        candidates, [&](const Field& field) { return index && view::IsCopyOf(field, table, own[*index], is_stream); });
    if (copy == candidates.end()) return std::nullopt;
    column.name = copy->name;
    has_former = has_former || FindField(former, column.name);
  }
  condition.predicate =
      plan::MakeConjunction(Concatenate(MakeTestsForValues(condition.columns), {condition.predicate}));
  return has_former ? std::optional(condition) : std::nullopt;
}

/// Carries the sources' conditions to the kept columns that `now`, what the flows add today, no longer fills.
CarriedCondition CarryToFormerColumns(const Schema& kept, const plan::PlanPtr& now, const ErasedByTable& sources) {
  const plan::ColumnLineage lineage = plan::TraceColumns(now);
  Schema former = kept;
  std::erase_if(former, [&](const Field& field) {
    const std::optional<size_t> index = FindField(plan::SchemaOf(*now), field.name);
    return !index || !lineage.columns[*index].empty();
  });
  int64_t scans = 0;
  plan::VisitPlans(now, [&](const plan::PlanPtr& node) {
    if (const auto* scan = node->As<plan::Scan>(); scan != nullptr && sources.contains(scan->table)) ++scans;
  });
  CarriedCondition carried{.is_partial = scans > 1};
  for (const auto& [table, erased] : sources) {
    for (const NamedCondition& condition : erased.condition.alternatives) {
      // Several columns surely copy one row only if they come from the stream, since a table may be joined twice.
      const bool is_single = condition.columns.size() == 1;
      std::optional<NamedCondition> moved = OnFormerCopies(condition, *table, true, kept, former);
      if (!moved && is_single) moved = OnFormerCopies(condition, *table, false, kept, former);
      if (moved) carried.alternatives.push_back(*moved);
      carried.is_partial = carried.is_partial || erased.condition.is_partial || !moved || !is_single;
    }
  }
  return carried;
}

/// One commit that removes rows from what a view holds.
class HoldingsEdit {
 public:
  HoldingsEdit(const trace::ViewAsRead& view, trace::Finder& finder)
      : view_(*view.view().object),
        commit_(*view.view().lake, view_.place, view_.snapshot),
        filled_(view.bound().schema),
        record_(view.record()),
        finder_(finder) {
    view::RequireIntactHistory(commit_.lake(), view_, record_);
  }

  void EraseOwnRows(const ErasedRows& erased, const plan::PlanPtr& now) {
    const plan::PlanPtr stored = trace::ScanWithAddresses(*view_.rows);
    const write::RowAddresses addresses = FindAddresses(SetAsideAmbiguous(stored, erased, now), erased, now, finder_);
    removal_.rows = write::CountAddresses(addresses);
    if (removal_.rows > 0) {
      write::RowEdit edit(commit_);
      edit.Remove(addresses);
      edit.Finish();
      if (record_.result.standing) record_.result.standing->rows -= removal_.rows;
      NoteChange(view_.RequireDefinition().freeze.has_value());
    }
    if (!view_.RequireDefinition().freeze) EraseRejected(erased);
    const auto left = lake::MakeObject(commit_.lake(), view_.name, commit_.transaction().Preview());
    NoteSuspectRows(trace::ScanWithAddresses(*left->rows), erased, now);
  }

  /// Removes erased rows from one set of kept rows. `erased` must use the names of the kept columns.
  /// `former` finds more of them, by columns that are no longer filled.
  void EraseKept(const view::BoundKept& bound, const ErasedRows& erased, const plan::PlanPtr& now,
                 const CarriedCondition& former = {}) {
    std::vector<lake::KeptRows>& all = record_.history.value().kept;
    const auto kept = std::ranges::find(all, bound.stored.name, &lake::KeptRows::name);
    if (kept == all.end()) return;
    const state::Store store = state::StoreOfKept(commit_.lake(), view_.place, *kept);
    const auto read = [&](const state::Files& files) {
      const plan::PlanPtr rows = plan::MakeScan(store.Read(files, engine::RowAddress::kInclude));
      return plan::MakeProject(rows, plan::MakeReferences(rows->columns),
                               Concatenate(FieldNames(kept->schema), {"__mlv_file", "__mlv_row"}));
    };
    ErasedRows all_erased = erased;
    Append(all_erased.condition.alternatives, former.alternatives);
    write::RowAddresses addresses = FindAddresses(read(kept->files), all_erased, now, finder_);
    if (!addresses.empty() && !bound.keys.empty()) {
      // All events of an affected key go, since removing only the last would bring an earlier one back into the view.
      const plan::PlanPtr gone = trace::Without(read(kept->files), read(Remove(store, kept->files, addresses)));
      plan::Columns keys;
      for (const std::string& key : bound.keys) keys.push_back(gone->columns[FindField(kept->schema, key).value()]);
      const plan::PlanPtr events = finder_.MatchingByName(read(kept->files), plan::MakeSelection(gone, keys));
      addresses = write::CollectAddresses(finder_.engine(), finder_.QueryOf(trace::OnlyAddresses(events)));
    }
    kept->files = Rewrite(store, kept->files, addresses);
    if (!addresses.empty()) NoteChange(true);
    NoteSuspectRows(read(kept->files), erased, now, former);
  }

  void EraseIngested(const std::string& slot, const NamedCondition& condition) {
    lake::IngestedRows& ingested = record_.ingested.at(slot);
    const storage::Place folder = state::FolderOfIngested(view_.place, slot);
    const state::Store store = state::StoreOfIngested(commit_.lake(), folder, ingested.schema);
    const plan::PlanPtr rows =
        finder_.Hold(condition.Filter(plan::MakeScan(store.Read(ingested.files, engine::RowAddress::kInclude))));
    if (!rows) return;
    std::optional<state::Manifest> manifest = state::ReadManifest(folder, ingested);
    if (!manifest) throw Error(ErrorCode::kDataAtRisk, "the list of the files that it has taken is missing or damaged");
    state::RememberErased(view_.place, plan::ConformRows(rows, state::ColumnsOfFiles(ingested), {}), finder_.engine());
    ingested.files = Rewrite(store, ingested.files,
                             write::CollectAddresses(finder_.engine(), finder_.QueryOf(trace::OnlyAddresses(rows))));
    ingested.list = fmt::format("files-{}.json", NewUuid());
    manifest->ingested = ingested;
    folder.Child(ingested.list).Replace(state::EncodeIngestedFiles(manifest->files));
    commit_.Own(folder.Child(ingested.list));
    state::WriteManifest(folder, *manifest);
    commit_.Own(state::ManifestFile(folder, ingested));
    NoteChange(!view_.RequireDefinition().takes_flows() || KeepsRowsBeside(record_));
  }

  Removal Commit() && {
    if (!has_changed_) return std::move(removal_);
    commit_.transaction().MarkTableRead();
    commit_.transaction().SetOperation("DELETE", {{delta::kErasureParameter, "true"}});
    write::AttachRecord(std::move(record_), commit_);
    commit_.CommitAlone();
    return std::move(removal_);
  }

 private:
  void NoteChange(bool needs_rebuild) {
    has_changed_ = true;
    record_.has_erased_inputs = record_.has_erased_inputs || needs_rebuild;
  }

  /// Returns `stored` without the rows that equal both an erased and a remaining row, and have values in columns that
  /// the query has since left out. Nothing tells whose those values are, so the rows are reported as unreached.
  plan::PlanPtr SetAsideAmbiguous(const plan::PlanPtr& stored, const ErasedRows& erased, const plan::PlanPtr& now) {
    const plan::PlanPtr former = erased.rows && now ? WithFormerValues(stored, filled_) : nullptr;
    const plan::PlanPtr shared = former ? finder_.Hold(finder_.MatchingByName(now, erased.rows)) : nullptr;
    const plan::PlanPtr ambiguous = shared ? finder_.Hold(finder_.MatchingByName(former, shared)) : nullptr;
    if (!ambiguous) return stored;
    removal_.unreached.push_back(
        Counted(finder_.Count(ambiguous), "row") +
        " that only former columns can tell from erased rows; erase from it by its own columns");
    return trace::Without(stored, ambiguous);
  }

  /// Reports as unreached the remaining rows that may have been derived from erased ones.
  void NoteSuspectRows(const plan::PlanPtr& left, const ErasedRows& erased, const plan::PlanPtr& now,
                       const CarriedCondition& former = {}) {
    const bool can_compare = !erased.condition.alternatives.empty() && erased.rows && now;
    std::string rows;
    if (const auto leftovers = can_compare ? FindLeftoverValues(left, erased.rows, now, finder_) : std::nullopt) {
      rows = fmt::format("{} with a value in {} that only erased rows had", Counted(leftovers->rows, "row"),
                         Quote(leftovers->column));
    } else if (now || erased.condition.alternatives.empty()) {
      const plan::PlanPtr undecided = erased.condition.Undecided(left);
      // The rows that former columns decide are still compared unless they are all, since `now` counts them too.
      const bool are_decided = !former.alternatives.empty() && finder_.Count(former.Undecided(undecided)) == 0;
      if (const int64_t count = are_decided ? 0 : CountUnexplained(undecided, now, finder_); count > 0)
        rows = Counted(count, "row") + " that its sources no longer give, and that may have come of erased rows";
    }
    if (!rows.empty()) removal_.unreached.push_back(rows + "; erase from it by its own columns");
  }

  /// Removes erased rows from the rejected rows, which a table that only appends would never compute again.
  void EraseRejected(const ErasedRows& erased) {
    if (!record_.rejects || record_.rejects->empty()) return;
    record_.rejects = view::RewriteRejects(commit_, *record_.rejects, [&](const plan::PlanPtr& rows) {
      return trace::Without(rows, trace::UnionAll(erased.condition.Filter(rows),
                                                  erased.rows ? finder_.MatchingByName(rows, erased.rows) : nullptr));
    });
    NoteChange(false);
  }

  state::Files Remove(const state::Store& store, const state::Files& files, const write::RowAddresses& addresses) {
    return store.Remove(files, addresses, state::OwnedBy(commit_));
  }

  state::Files Rewrite(const state::Store& store, const state::Files& files, const write::RowAddresses& addresses) {
    state::Files kept;
    state::Files touched;
    for (const lake::StateFile& file : Remove(store, files, addresses)) (file.deleted ? touched : kept).push_back(file);
    if (touched.empty()) return kept;
    return Concatenate(std::move(kept), store.Append({.plan = plan::MakeScan(store.Read(touched))}, finder_.engine(),
                                                     state::OwnedBy(commit_)));
  }

  const lake::Object& view_;
  write::StagedCommit commit_;
  /// The columns that the view's present query fills.
  Schema filled_;
  lake::Record record_;
  trace::Finder& finder_;
  bool has_changed_ = false;
  Removal removal_;
};

Conditions RequirePushedDown(const view::BoundView& view, const NamedCondition& condition) {
  std::optional<Conditions> pushed = PushDown(plan::MakeSelection(view.plan, view.columns()), condition);
  if (pushed) return *std::move(pushed);
  throw Error(
      {.code = ErrorCode::kUnsupported,
       .message = "the condition does not tell which of the rows that the view holds are meant",
       .hint = "Use columns that come from one of its sources, and not from an aggregate, a window or the clock."});
}

}  // namespace

bool HoldsData(const lake::Definition& view) { return view.keeps_history() || view.files || !view.folders.empty(); }

bool HasRowsOfOtherSources(const trace::ViewAsRead& view) {
  if (view.bound().definition.keeps_history() && !view.record().former_sources.empty()) return true;
  const std::vector<lake::Flow>& flows = view.bound().definition.flows;
  const auto is_still_read = [&](const lake::SourceVersion& position) {
    return std::ranges::any_of(view.bound().sources, [&](const lake::ObjectPtr& source) {
      return source->name == position.name ||
             (source->snapshot && source->snapshot->metadata().id == position.table_id);
    });
  };
  return std::ranges::any_of(view.record().history.value_or(lake::History()).flows, [&](const auto& taken) {
    const auto flow = std::ranges::find(flows, taken.first, &lake::Flow::name);
    return flow == flows.end() || flow->is_once || !std::ranges::all_of(taken.second.positions, is_still_read);
  });
}

void RequireErasable(const trace::ViewAsRead& view, const NamedCondition& condition) {
  if (!view.stored_inputs().ingested.empty()) RequirePushedDown(view.bound(), condition);
  if (KeepsRowsBeside(view.record())) RequirePushedDown(view.BindWithHistory(), condition);
}

Removal EraseChosen(const trace::ViewAsRead& view, const NamedCondition& condition, trace::Finder& finder) {
  RequireErasable(view, condition);
  HoldingsEdit edit(view, finder);
  const Conditions pushed = PushDown(view.bound().plan, condition).value_or(Conditions());
  for (const auto& [slot, table] : view.stored_inputs().ingested) {
    if (pushed.contains(table)) edit.EraseIngested(slot, pushed.at(table));
  }
  if (KeepsRowsBeside(view.record())) {
    const view::BoundView bound = view.BindWithHistory();
    const Conditions of_kept = RequirePushedDown(bound, condition);
    for (const view::BoundKept& kept : bound.flows.value().kept) {
      if (!of_kept.contains(kept.table)) continue;
      NamedCondition named = of_kept.at(kept.table);
      for (plan::Column& column : named.columns)
        column.name = kept.stored.schema[FindField(kept.table->schema(), column.name).value()].name;
      edit.EraseKept(kept, ErasedRows::Meeting(named), nullptr);
    }
  } else if (view.bound().definition.keeps_history()) {
    edit.EraseOwnRows(ErasedRows::Meeting(condition), nullptr);
  }
  Removal removal = std::move(edit).Commit();
  for (const auto& [table, own] : pushed) {
    const std::optional<trace::Located> source = view.FindSource(table);
    if (const int64_t count = source ? finder.Count(own.Filter(plan::MakeScan(table))) : 0; count > 0)
      removal.unreached.push_back(
          fmt::format("{} in its source {}", Counted(count, "such row"), source->name.ToString()));
  }
  return removal;
}

Removal EraseDerived(const trace::ViewAsRead& view, const ErasedByTable& sources, trace::Finder& finder) {
  HoldingsEdit edit(view, finder);
  if (KeepsRowsBeside(view.record())) {
    const view::BoundView bound = view.BindWithHistory();
    const view::BoundFlows& flows = bound.flows.value();
    for (size_t index = 0; index < flows.kept.size(); ++index) {
      const plan::PlanPtr now = RowsOfCaptures(flows, index, view.stored_inputs());
      const view::BoundKept& kept = flows.kept[index];
      edit.EraseKept(kept, now ? DeriveErased(now, sources, finder) : ErasedRows(), now,
                     now ? CarryToFormerColumns(kept.stored.schema, now, sources) : CarriedCondition());
    }
  } else {
    const plan::PlanPtr now = view.AllRows();
    edit.EraseOwnRows(DeriveErased(now, sources, finder), now);
  }
  return std::move(edit).Commit();
}

}  // namespace mlv::erase
