#pragma once

#include <cstdint>
#include <string>

#include "engine/day_watch.h"
#include "ingest/folder/intake.h"
#include "lake/publication.h"
#include "lake/record.h"
#include "lake/run.h"
#include "lake/staged_commit.h"
#include "lake/view_binding.h"
#include "refresh/decision.h"
#include "refresh/rule_keeper.h"

namespace mlv::refresh {

/// One attempt to bring a view up to date: a policy stages its files, and Commit publishes them with their record. The
/// view and the result must outlive it.
class ViewUpdate {
 public:
  /// `base` is null for a new view. `result` has the view's name, policy and reason, and receives the rest.
  /// For a view of files, `intake` has what this refresh took from them, if anything.
  ViewUpdate(lake::Lake& lake, const storage::Place& folder, delta::SnapshotPtr base, const lake::BoundView& view,
             int64_t clock_micros, lake::ViewResult& result, ingest::Intake* intake);

  /// Stages the query's rows in place of all others, under `metadata` if the view is to have other metadata. Throws
  /// kConstraintViolation, with the counts in the result.
  void Rebuild(std::optional<delta::Metadata> metadata);

  /// Stages only what has changed, for a plan whose policy is incremental. Throws as Rebuild does; RebuildIsCheaper;
  /// or kNotIncremental, if the view lacks a row that should go.
  void ApplyChange(const RefreshPlan& plan);

  /// Throws kDeltaConflict if another writer came first. `operation` is for the table's history. With a
  /// `publication`, it leaves the commit to that, and gives the view as it will be.
  delta::SnapshotPtr Commit(const std::string& run_id, std::string operation, lake::Publication* publication);

 private:
  void ApplyRows(const RefreshPlan& plan, const incremental::Change& change, RuleKeeper& keeper,
                 std::vector<delta::AddFile>& added);

  lake::StagedCommit commit_;
  const lake::BoundView* view_;
  lake::ViewResult* result_;
  ingest::Intake* intake_;
  /// Of the last refresh, or else blank; and of this one.
  lake::Record earlier_;
  lake::Record record_;
  engine::DayWatch day_watch_{view_->definition_hash};
};

}  // namespace mlv::refresh
