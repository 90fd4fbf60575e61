#include "refresh/refresh.h"

#include <algorithm>
#include <array>

#include "base/append.h"
#include "kernels/day_watch.h"
#include "refresh/check.h"
#include "refresh/commit.h"
#include "refresh/compute.h"
#include "refresh/decide.h"
#include "refresh/increment.h"
#include "refresh/layout.h"
#include "refresh/result.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

bool HasMovedOn(lake::Lake& lake, const lake::Object& view) {
  if (!view.snapshot) return false;
  const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
  return !latest || latest->version() != view.snapshot->version();
}

bool HasLostRace(const lake::ViewResult& result) {
  return result.error && result.error->code() == ErrorCode::kDeltaConflict;
}

/// Whether another attempt might succeed. An increment computes on rows in another order than a rebuild does, and reads
/// older files, so an error in its values or sources may be its own.
bool MayPass(const Error& error) {
  return error.code() != ErrorCode::kCancelled && error.code() != ErrorCode::kDeltaConflict;
}

/// A refresh that commits first deletes the side state that this one is reading. So after one, an error counts as a
/// lost race.
void ThrowIfOvertaken(lake::Lake& lake, const RefreshPlan& plan, const Error& error) {
  if (MayPass(error) && HasMovedOn(lake, *plan.view))
    throw Error(ErrorCode::kDeltaConflict, error.MessageWithoutValues());
}

/// What files hold is known only once they are read, and that may add to the decision. Then flows take their rows.
void FetchSources(lake::Catalog& catalog, RefreshPlan& plan) {
  try {
    std::optional<source::Inputs> fetched =
        plan.new_definition ? std::nullopt : source::FetchInputs(catalog, *plan.view, plan.record, plan.inputs);
    const bool has_fetched = fetched.has_value();
    if (fetched) plan.inputs = *std::move(fetched);
    source::RunFlows(plan.inputs, plan.clock_micros);
    if (!has_fetched) return;
  } catch (const Error& error) {
    ThrowIfOvertaken(catalog.lake(), plan, error);
    throw;
  }
  if (plan.inputs.column_changes && plan.decision.policy() == lake::Policy::kIncremental)
    plan.decision.reasons.push_back({ReasonCode::kOtherSourceColumns, *plan.inputs.column_changes});
  RefuseForbidden(plan);
}

struct Attempt {
  StagedRows rows;
  Quality quality;
  /// Set if the rows took today's date for a time of day in some text: the instant at which that day ends.
  std::optional<int64_t> valid_until_micros;
};

Attempt ComputeAndCheck(lake::Lake& lake, const RefreshPlan& plan) try {
  const kernels::DayWatch watch(plan.bound().definition_hash, plan.clock_micros);
  StagedRows rows = Compute(lake, plan);
  Quality quality = Check(plan, rows);
  std::optional<int64_t> until = watch.end_of_day();
  if (plan.decision.policy() == lake::Policy::kIncremental) {
    if (const auto earlier = plan.record.value().valid_until_micros)
      until = std::min(*earlier, until.value_or(*earlier));
  }
  return {.rows = std::move(rows), .quality = std::move(quality), .valid_until_micros = until};
} catch (const Error& error) {
  ThrowIfOvertaken(lake, plan, error);
  throw;
}

/// Where an increment gives up or fails, this adds the reason to the decision, which makes it one to rebuild.
Attempt ComputeAndCheckOrRebuild(lake::Lake& lake, RefreshPlan& plan) {
  std::vector<Warning> warnings;
  try {
    return ComputeAndCheck(lake, plan);
  } catch (const RebuildIsCheaper& verdict) {
    plan.decision.reasons.push_back(verdict.reason);
  } catch (const Error& error) {
    if (plan.decision.policy() == lake::Policy::kFull || plan.bound().appends() ||
        plan.mode == Mode::kIncrementalOnly || !MayPass(error))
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
  Attempt rebuild = ComputeAndCheck(lake, plan);
  rebuild.quality.warnings = Concatenate(std::move(warnings), rebuild.quality.warnings);
  return rebuild;
}

write::Warnings FinishSources(const RefreshPlan& plan, write::Committer& committer) {
  write::Warnings warnings;
  for (const source::SourcePtr& source : plan.inputs.sources) Append(warnings, source->Finish(committer));
  return warnings;
}

/// Commits a record with the sources' new positions, and no rows.
Committed CommitPositions(lake::Lake& lake, const RefreshPlan& plan, const lake::ViewResult& result,
                          write::Committer& committer) {
  const lake::Record& last = plan.record.value();
  const StagedRows none{.commit = std::make_unique<write::StagedCommit>(lake, plan.view->place, plan.view->snapshot),
                        .partials = last.partials};
  return Commit(plan, none, {.valid_until_micros = last.valid_until_micros, .rejects = last.rejects, .result = result},
                committer);
}

lake::ViewResult KeepAsItIs(lake::Catalog& catalog, const RefreshPlan& plan, write::Committer& committer) {
  lake::ViewResult result = ResultOfNoRefresh(plan);
  if (plan.AnySource(&source::Change::is_worth_recording)) {
    const Committed committed = CommitPositions(catalog.lake(), plan, result, committer);
    catalog.Advance(committed.view);
    result.warnings = committed.warnings;
  }
  Append(result.warnings, FinishSources(plan, committer));
  return result;
}

}  // namespace

lake::ViewResult CarryOut(lake::Catalog& catalog, RefreshPlan plan, write::Committer& committer) {
  lake::Lake& lake = catalog.lake();
  std::optional<Attempt> attempt;
  try {
    RefuseForbidden(plan);
    if (plan.decision.policy() == lake::Policy::kNone) return KeepAsItIs(catalog, plan, committer);
    FetchSources(catalog, plan);
    plan.layout = ChooseLayout(catalog, *plan.view);
    attempt = ComputeAndCheckOrRebuild(lake, plan);
    if (attempt->quality.failure) throw Error(*attempt->quality.failure);

    lake::ViewResult result = ResultOfRows(plan, attempt->rows, attempt->quality);
    const Committed committed = Commit(
        plan, attempt->rows,
        {.valid_until_micros = attempt->valid_until_micros, .rejects = attempt->quality.rejects, .result = result},
        committer);
    OfferChange(catalog, plan, attempt->rows.change, committed.view->snapshot);
    catalog.Advance(committed.view);
    Append(result.warnings, Concatenate(committed.warnings, FinishSources(plan, committer)));
    return result;
  } catch (const std::exception&) {
    return ResultOfFailure(plan, attempt ? attempt->quality : Quality(), CurrentError());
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
    const bool is_outdated = plan.decision.policy() != lake::Policy::kNone &&
                             (plan.AnySource(&source::Change::may_be_behind) || HasMovedOn(catalog.lake(), *plan.view));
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
        (HasMovedOn(catalog.lake(), *plan.view) || plan.AnySource(has_read_later_version)))
      throw Error(ErrorCode::kDeltaConflict, "another refresh came first");
    return CarryOut(catalog, std::move(plan), publication);
  });
}

}  // namespace mlv::refresh
