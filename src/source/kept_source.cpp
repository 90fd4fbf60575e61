#include "source/kept_source.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "lake/lake.h"
#include "view/history/events.h"

namespace mlv::source {

KeptSource::KeptSource(lake::Lake& lake, const storage::Place& view, view::BoundKept kept)
    : lake_(lake),
      kept_(std::move(kept)),
      store_(state::StoreOfKept(lake, view, kept_.stored)),
      own_files_(view),
      rows_(kept_.table),
      change_{.name = lake::ObjectName{.name = kept_.stored.name}} {}

void KeptSource::Add(const engine::Query& rows) {
  const state::Files files = store_.Append(rows, lake_.engine(), own_files_.owner());
  if (files.empty()) return;
  Append(added_, files);
  rows_ = store_.Read(Concatenate(kept_.stored.files, added_));
  if (kept_.keys.empty()) return;
  const plan::PlanPtr scan = plan::MakeScan(store_.Read(files));
  const plan::PlanPtr events =
      plan::MakeProject(scan, plan::MakeReferences(scan->columns), FieldNames(kept_.stored.schema));
  const std::vector<Row> faults =
      lake_.engine().Collect({.plan = view::FindNullKey(events, kept_.keys), .is_step = true});
  if (faults.empty()) return;
  throw ErrorWithoutValues(
      ErrorCode::kConstraintViolation,
      fmt::format("an event has NULL for {}, so it has no place among the others", faults[0][0].text()),
      "No event was taken. Leave such rows out, or give them a value, in a view between the source and this flow.");
}

void KeptSource::Merge() {
  if (added_.empty()) return;
  kept_.stored.files = store_.Merge(kept_.stored.files, lake_.engine(), own_files_.owner());
  rows_ = store_.Read(Concatenate(kept_.stored.files, added_));
}

std::optional<incremental::TableChange> KeptSource::RowChange() const {
  if (added_.empty()) return std::nullopt;
  return incremental::TableChange{.before = kept_.table, .added = store_.Read(added_)};
}

void KeptSource::RecordPosition(lake::Record& record, write::StagedCommit& commit) {
  lake::History& history = record.history.value();
  std::erase_if(history.kept, [&](const lake::KeptRows& rows) { return rows.name == kept_.stored.name; });
  Append(history.kept.emplace_back(kept_.stored).files, added_);
  if (!added_.empty()) ++history.last_batch;
  own_files_.HandOver(commit);
}

}  // namespace mlv::source
