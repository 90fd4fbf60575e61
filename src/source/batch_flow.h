#pragma once

#include "source/kept_source.h"

namespace mlv::source {

/// The source that triggers a flow which waits for no stream. Such a flow is due if it has ONCE and has not run, or if
/// it takes snapshots of tables that have changed.
class BatchFlow final : public Source {
 public:
  BatchFlow(const view::BoundFlow& flow, lake::FlowProgress progress);

  /// Compares each snapshot that is due with the events so far, and adds events for the differences.
  void TakeSnapshots(engine::Engine& engine, KeptSource& events, int64_t clock_micros);

  const Change& change() const override { return change_; }
  plan::TablePtr rows() const override { return nullptr; }
  void RecordPosition(lake::Record& record, write::StagedCommit& commit) override;

 private:
  std::optional<Value> NextVersion(engine::Engine& engine, const std::optional<Value>& last,
                                   int64_t clock_micros) const;
  void TakeSnapshot(engine::Engine& engine, KeptSource& events, const Value& version, int64_t clock_micros) const;

  view::BoundFlow flow_;
  lake::FlowProgress progress_;
  Change change_;
};

}  // namespace mlv::source
