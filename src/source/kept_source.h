#pragma once

#include "source/source.h"
#include "state/kept_rows.h"
#include "view/history/bound_flows.h"

namespace mlv::source {

/// The rows that a streaming table keeps, as its flows add to them during one refresh. To the table's query they are a
/// source that only gains rows.
class KeptSource final : public Source {
 public:
  KeptSource(lake::Lake& lake, const storage::Place& view, view::BoundKept kept);

  /// Stores the rows of a query. Throws kConstraintViolation for an event with NULL in a key or in its sequence.
  void Add(const engine::Query& rows);
  /// Merges the files that were there before, if they are many. Call it after the last Add.
  void Merge();

  /// The kept rows as they were before this refresh, over which the plans were bound.
  const plan::TablePtr& before() const { return kept_.table; }
  const std::vector<std::string>& keys() const { return kept_.keys; }

  const Change& change() const override { return change_; }
  plan::TablePtr rows() const override { return rows_; }
  std::optional<incremental::TableChange> RowChange() const override;
  void RecordPosition(lake::Record& record, write::StagedCommit& commit) override;

 private:
  lake::Lake& lake_;
  view::BoundKept kept_;
  state::Store store_;
  state::NewFiles own_files_;
  state::Files added_;
  plan::TablePtr rows_;
  Change change_;
};

}  // namespace mlv::source
