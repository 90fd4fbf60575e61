#include "refresh/view_update.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/clock.h"
#include "lake/failures.h"
#include "lake/record.h"
#include "lake/rejects.h"
#include "lake/run_commits.h"
#include "lake/state_files.h"
#include "refresh/aggregate_states.h"
#include "refresh/cost.h"
#include "refresh/hints.h"
#include "refresh/increment.h"
#include "refresh/source_change.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

// These are Fabric's words, which reports and scripts match.
std::string MetricsMessage(const std::vector<lake::Constraint>& constraints) {
  if (constraints.empty()) return "Constraints is empty. Skipping the invariant check.";
  if (std::ranges::count(constraints, MismatchAction::kDrop, &lake::Constraint::action) == 0) {
    return "Drop constraints were not defined, so no rows were dropped.";
  }
  return "Metrics successfully collected.";
}

/// Gives a warning if it fails.
std::vector<std::string> DeleteOldSideFiles(const lake::ObjectName& name, const delta::Snapshot& view,
                                            const lake::Record& earlier, const lake::Record& record) {
  const storage::Place& folder = view.location();
  // A query may still be reading the rejected rows of the last refresh.
  std::set<std::string> rejects = lake::NamesOf(earlier.rejects.value_or(std::vector<lake::SideFile>()));
  if (record.rejects) rejects.merge(lake::NamesOf(*record.rejects));
  try {
    lake::DeleteOldStates(folder, earlier.states, record.states);
    if (lake::IsSensitive(view.metadata().properties)) lake::FolderOfRejects(folder).DeleteFolder();
    lake::DeleteSideFiles(lake::FolderOfRejects(folder), rejects);
    if (earlier.taken || record.taken) ingest::DeleteOldTaken(folder, earlier.taken, record.taken);
    return {};
  } catch (const Error& error) {
    return {fmt::format("{} could not be cleaned up: {}", name.ToString(), error.what())};
  }
}

/// The refresh has succeeded by now, so a store that fails here is worth only a warning.
void ForgetEarlierFailure(const lake::Lake& lake, lake::ViewResult& result) {
  try {
    lake::ForgetFailure(lake, result.name);
  } catch (const Error& error) {
    result.warnings.push_back(fmt::format("the sample of an earlier failure of {} could not be deleted: {}",
                                          result.name.ToString(), error.what()));
  }
}

}  // namespace

ViewUpdate::ViewUpdate(lake::Lake& lake, const storage::Place& folder, delta::SnapshotPtr base,
                       const lake::BoundView& view, int64_t clock_micros, lake::ViewResult& result,
                       ingest::Intake* intake)
    : commit_(lake, folder, std::move(base), &view.EngineIn(lake)), view_(&view), result_(&result), intake_(intake) {
  if (auto record = commit_.base() ? lake::ReadRecord(*commit_.base()) : std::nullopt) earlier_ = std::move(*record);
  record_.clock_micros = clock_micros;
  if (view.definition.files) record_.taken = intake != nullptr ? intake->taken() : earlier_.taken;
  if (intake != nullptr) result.files_processed = intake->files_read();
}

void ViewUpdate::Rebuild(std::optional<delta::Metadata> metadata) {
  delta::Transaction& transaction = commit_.transaction();
  if (commit_.base()) transaction.RemoveAll();
  if (metadata) transaction.SetMetadata(std::move(*metadata));
  const int64_t clock = record_.clock_micros;
  RuleKeeper keeper(commit_, *view_, clock, *result_);
  PlanWithStates query{.plan = view_->plan};
  const bool may_vary = view_->volatility == plan::Volatility::kRandom || view_->definition.is_spark_only ||
                        !commit_.engine().FindUnrepeatable(view_->plan).empty();
  if (view_->volatility <= plan::Volatility::kDate && commit_.engine().MergesAggregates()) {
    const bool never_rebuilds = ModeOf(transaction.metadata().properties) == Mode::kIncrementalOnly;
    query = BuildStates({.plan = view_->plan, .clock_micros = clock}, commit_, never_rebuilds);
  } else if (may_vary && view_->rules.HasCheckThat(MismatchAction::kDrop)) {
    // The rejected rows are found by a second pass, which must see the same values.
    query.plan = EngineWorkspace(commit_.engine(), clock).Hold(view_->plan).plan;
  }
  record_.states = std::move(query.states);
  const engine::WriteResult written =
      commit_.Write({.plan = query.plan, .clock_micros = clock}, view_->rules.checks, view_->definition.cluster_by);
  keeper.CountWritten(written);
  keeper.Follow(incremental::Insertion(query.plan));
  result_->rows_deleted = commit_.base() ? commit_.base()->CountRows().value_or(0) : 0;
  keeper.JudgeView(written.files);
  CheckHints(commit_, *view_, result_->name, written.files);
  record_.rejects = keeper.rejects();
}

void ViewUpdate::ApplyChange(const RefreshPlan& plan) {
  // The decision could not know a cluster's version without starting the cluster.
  if (earlier_.engine_version != commit_.engine().FullVersion()) {
    throw Error({.code = ErrorCode::kNotIncremental,
                 .message = fmt::format("another version of Spark last refreshed {}", result_->name.Quoted()),
                 .hint = "Refresh it once with --full."});
  }
  record_.valid_until_micros = earlier_.valid_until_micros;
  RuleKeeper keeper(commit_, *view_, record_.clock_micros, *result_, &earlier_);
  EngineWorkspace workspace(commit_.engine(), record_.clock_micros,
                            plan.mode == Mode::kAutomatic ? std::optional(RowBudget(plan)) : std::nullopt);
  incremental::Derivation derivation(ChangesOfSources(plan), workspace);
  if (intake_ != nullptr) derivation.AddTable(intake_->rows(), intake_->change().value());
  PlanWithStates query = AdvanceStates(view_->plan, earlier_.states, commit_, derivation);
  record_.states = std::move(query.states);
  std::vector<delta::AddFile> added;
  if (const incremental::Change change = ChangeOfView(query.plan, derivation); !change.empty()) {
    ApplyRows(plan, change, keeper, added);
  }
  keeper.JudgeView(added, ChangedTables(plan));
  CheckHints(commit_, *view_, result_->name, added);
  record_.rejects = keeper.rejects();
}

void ViewUpdate::ApplyRows(const RefreshPlan& plan, const incremental::Change& change, RuleKeeper& keeper,
                           std::vector<delta::AddFile>& added) {
  lake::RowEdit edit(commit_);
  if (change.has_insertions) {
    const plan::PlanPtr rows = plan::MakeSelection(incremental::InsertedRows(change), view_->plan->columns);
    engine::WriteResult written = edit.Add({.plan = rows, .clock_micros = record_.clock_micros}, view_->rules.checks);
    keeper.CountWritten(written);
    added = std::move(written.files);
  }
  keeper.Follow(change);
  if (change.has_deletions) {
    const lake::RowAddresses doomed = FindRowsToRemove(plan, change, commit_.engine());
    result_->rows_deleted = lake::CountAddresses(doomed);
    Append(result_->warnings, AdviseOnRewrites(*plan.view, doomed));
    edit.Remove(doomed);
  }
  edit.Finish();
}

delta::SnapshotPtr ViewUpdate::Commit(const std::string& run_id, std::string operation,
                                      lake::Publication* publication) {
  result_->message = MetricsMessage(view_->definition.constraints);
  result_->duration_ms = (NowMicros() - result_->started_micros) / 1000;
  record_.run_id = run_id;
  record_.engine = commit_.engine().Name();
  record_.engine_version = commit_.engine().FullVersion();
  record_.definition_hash = view_->definition_hash;
  if (const std::optional<int64_t> end = day_watch_.end_of_day()) {
    record_.valid_until_micros = std::min(*end, record_.valid_until_micros.value_or(*end));
  }
  record_.result = *result_;
  for (const lake::ObjectPtr& source : view_->sources) record_.sources.push_back(VersionOf(*view_, *source));

  delta::Transaction& transaction = commit_.transaction();
  transaction.MarkTableRead();
  transaction.SetOperation(std::move(operation),
                           {{"policy", std::string(lake::PolicyName(result_->policy.value_or(lake::Policy::kFull)))},
                            {"reason", result_->reason},
                            {lake::kRunParameter, run_id}},
                           {{"numOutputRows", std::to_string(result_->rows_inserted)}});
  if (intake_ != nullptr) intake_->HandOver(commit_);
  commit_.Own(lake::AttachRecord(record_, commit_.base(), transaction));
  delta::SnapshotPtr committed = publication != nullptr ? publication->Add(result_->name, commit_) : commit_.Commit();
  const auto clean_up = [name = result_->name, committed, earlier = std::move(earlier_), record = std::move(record_)] {
    return DeleteOldSideFiles(name, *committed, earlier, record);
  };
  publication != nullptr ? publication->Then(clean_up) : Append(result_->warnings, clean_up());
  ForgetEarlierFailure(commit_.lake(), *result_);
  if (committed->files().empty()) result_->warnings.push_back(result_->name.ToString() + " is empty");
  Append(result_->warnings, commit_.warnings());
  return committed;
}

}  // namespace mlv::refresh
