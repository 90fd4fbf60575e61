#include "refresh/refresh.h"

#include "base/append.h"
#include "base/error_code.h"
#include "duck/database.h"
#include "kernels/day_watch.h"
#include "lake/lake.h"
#include "refresh/check.h"
#include "refresh/commit.h"
#include "refresh/compute.h"
#include "refresh/decide.h"
#include "refresh/result.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

bool HasNewerVersion(lake::Lake& lake, const lake::Object& view) {
  if (!view.snapshot) return false;
  const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
  return !latest || latest->version() != view.snapshot->version();
}

bool HasLostRace(const lake::ViewResult& result) {
  return result.error && result.error->code() == ErrorCode::kDeltaConflict;
}

/// Whether another attempt might succeed. An increment computes on rows in another order than a rebuild does, and reads
/// older files, so an error in its values or sources may be its own.
bool MaySucceedOtherwise(const Error& error) {
  return error.code() != ErrorCode::kCancelled && error.code() != ErrorCode::kDeltaConflict;
}

/// A refresh that commits first deletes the side state that this one is reading. So after one, an error counts as a
/// lost race.
void ThrowIfOvertaken(lake::Lake& lake, const RefreshPlan& plan, const Error& error) {
  if (MaySucceedOtherwise(error) && HasNewerVersion(lake, *plan.view))
    throw Error(ErrorCode::kDeltaConflict, error.MessageWithoutValues());
}

/// Completes the decision for a refresh that has work to do. The columns of new files are known only once they are
/// read, and may add a reason to rebuild. Flows take their new rows here too.
void CompleteDecision(lake::Catalog& catalog, RefreshPlan& plan) {
  bool has_fetched = false;
  try {
    std::optional<source::Inputs> fetched =
        plan.new_definition ? std::nullopt : source::FetchInputs(catalog, *plan.view, plan.record, plan.inputs);
    has_fetched = fetched.has_value();
    if (fetched) plan.inputs = *std::move(fetched);
    source::RunFlows(plan.inputs, plan.clock_micros);
  } catch (const Error& error) {
    ThrowIfOvertaken(catalog.lake(), plan, error);
    throw;
  }
  if (has_fetched) {
    if (plan.inputs.column_changes && plan.decision.policy() == lake::Policy::kIncremental)
      plan.decision.reasons.push_back({ReasonCode::kOtherSourceColumns, *plan.inputs.column_changes});
    RefuseForbidden(plan);
  }
  plan.layout = ChooseLayout(catalog, *plan.view);
}

CheckedRows ComputeAndCheck(lake::Lake& lake, const RefreshPlan& plan) try {
  const kernels::DayWatch watch(lake.database().objects(), plan.bound().definition_hash, plan.clock_micros);
  StagedRows rows = Compute(lake, plan);
  return Check(plan, std::move(rows), watch);
} catch (const Error& error) {
  ThrowIfOvertaken(lake, plan, error);
  throw;
}

/// If an increment gives up or fails, this adds the reason to the decision, and takes both steps again as a rebuild.
CheckedRows ComputeAndCheckOrRebuild(lake::Lake& lake, RefreshPlan& plan) {
  std::vector<Warning> warnings;
  try {
    return ComputeAndCheck(lake, plan);
  } catch (const RebuildIsCheaper& verdict) {
    plan.decision.reasons.push_back(verdict.reason);
  } catch (const Error& error) {
    if (plan.decision.policy() == lake::Policy::kFull || plan.bound().appends() ||
        plan.mode == Mode::kIncrementalOnly || !MaySucceedOtherwise(error))
      throw;
    if (error.code() == ErrorCode::kStorage && plan.AnySource(&source::Change::lacks_old_files)) {
      plan.decision.reasons.push_back({ReasonCode::kOldFilesGone});
    } else {
      plan.decision.reasons.push_back({ReasonCode::kIncrementFailed, error.MessageWithoutValues()});
      const std::string start =
          plan.view->name.ToString() + " needed a rebuild, because the incremental refresh failed: ";
      warnings.push_back({start + error.message(), start + error.MessageWithoutValues()});
    }
  }
  CheckedRows rebuilt = ComputeAndCheck(lake, plan);
  rebuilt.quality.warnings = Concatenate(std::move(warnings), rebuilt.quality.warnings);
  return rebuilt;
}

}  // namespace

lake::ViewResult CarryOut(lake::Catalog& catalog, RefreshPlan plan, write::Committer& committer) {
  std::optional<CheckedRows> checked;
  try {
    RefuseForbidden(plan);
    if (plan.decision.policy() == lake::Policy::kNone) return CommitPositions(catalog, plan, committer);
    CompleteDecision(catalog, plan);
    checked = ComputeAndCheckOrRebuild(catalog.lake(), plan);
    if (checked->quality.failure) throw Error(*checked->quality.failure);
    return Commit(catalog, plan, *checked, committer);
  } catch (const std::exception&) {
    return ResultOfFailure(plan, checked ? checked->quality : Quality(), CurrentError());
  }
}

lake::ViewResult RefreshView(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                             Mode mode) {
  write::DirectCommitter committer(run.id());
  const auto attempt_with_new_pins = [&] {
    lake::Catalog pins(catalog.lake());
    lake::ViewResult result = CarryOut(pins, Decide(pins, name, mode, run.clock_micros()), committer);
    if (!result.error) catalog.Advance(pins.GetView(name));
    return result;
  };
  return TimeStep(name, [&] {
    RefreshPlan plan = Decide(catalog, name, mode, run.clock_micros());
    // The run's pins may be older than what the view has read, or than the view itself.
    const bool is_outdated =
        plan.decision.policy() != lake::Policy::kNone &&
        (plan.AnySource(&source::Change::may_be_behind) || HasNewerVersion(catalog.lake(), *plan.view));
    lake::ViewResult result = is_outdated ? attempt_with_new_pins() : CarryOut(catalog, std::move(plan), committer);
    for (unsigned count = 1; HasLostRace(result) && write::PauseBeforeRetry(count); ++count)
      result = attempt_with_new_pins();
    return result;
  });
}

lake::ViewResult StageRefresh(lake::Catalog& catalog, const runs::RunContext& run, const lake::ObjectName& name,
                              Mode mode, write::Publication& publication) {
  const auto has_read_later_version = [](const source::Change& change) {
    return change.recorded_version > change.current_version;
  };
  return TimeStep(name, [&] {
    RefreshPlan plan = Decide(catalog, name, mode, run.clock_micros());
    if (!publication.keeps_others_out() && plan.decision.policy() != lake::Policy::kNone &&
        (HasNewerVersion(catalog.lake(), *plan.view) || plan.AnySource(has_read_later_version)))
      throw Error(ErrorCode::kDeltaConflict, "another refresh came first");
    return CarryOut(catalog, std::move(plan), publication);
  });
}

}  // namespace mlv::refresh
