#include "refresh/refresh_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "lake/columns.h"
#include "lake/failures.h"
#include "refresh/decision.h"
#include "refresh/file_intake.h"
#include "refresh/increment.h"
#include "refresh/sensitive.h"
#include "refresh/view_update.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

bool HasMovedOn(lake::Lake& lake, const lake::Object& view) {
  const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
  return !latest || latest->version() != view.snapshot->version();
}

// Whether carrying out the plan could record older versions than the view has, or is bound to lose at the commit.
bool IsOutdated(lake::Lake& lake, const RefreshPlan& plan) {
  if (plan.decision.policy == lake::Policy::kNone) return false;
  return plan.may_be_behind || HasMovedOn(lake, *plan.view);
}

/// Unlike the plan that `mlv explain` shows, it may start Spark.
RefreshPlan PlanToCarryOut(lake::Catalog& catalog, const lake::LiveRun& run, const lake::ObjectName& name, Mode mode) {
  RefreshPlan plan = PlanRefresh(catalog, name, mode, run.started_micros());
  if (plan.bound.definition.is_spark_only && plan.decision.policy != lake::Policy::kNone) {
    RefuseForbiddenRebuild(plan);
    plan.bound = lake::BindWithSpark(catalog, *plan.view);
  }
  return plan;
}

RefreshPlan PlanWithNewPins(lake::Lake& lake, const lake::LiveRun& run, const lake::ObjectName& name, Mode mode) {
  lake::Catalog catalog(lake);
  return PlanToCarryOut(catalog, run, name, mode);
}

std::optional<delta::Metadata> MetadataForNewColumns(const RefreshPlan& plan) {
  delta::Metadata metadata = plan.view->snapshot->metadata();
  if (HaveSameColumns(metadata.schema, plan.bound.schema)) return std::nullopt;
  metadata.schema = plan.bound.schema;
  metadata.partition_columns = lake::RequireColumns(metadata.schema, metadata.partition_columns,
                                                    "the query of the partitioned view " + plan.view->name.Quoted());
  return metadata;
}

/// Whether a rebuild might succeed where an increment met this error. An increment computes on rows in another order
/// and reads older files, so an error in its values or sources may be its own.
bool MayBeCuredByRebuild(const Error& error) {
  constexpr std::array kFinal = {ErrorCode::kCancelled, ErrorCode::kConstraintViolation, ErrorCode::kHintViolation,
                                 ErrorCode::kDeltaConflict};
  return std::ranges::find(kFinal, error.code()) == kFinal.end();
}

/// Stages the change. Where a rebuild must or should take its place, it says so in the result and gives false.
bool TryIncrement(lake::Lake& lake, ViewUpdate& update, const RefreshPlan& plan, lake::ViewResult& result) {
  std::string obstacle;
  std::optional<Error> fault;
  try {
    update.ApplyChange(plan);
    return true;
  } catch (const RebuildIsCheaper& verdict) {
    obstacle = verdict.what();
  } catch (const Error& error) {
    if (plan.mode == Mode::kIncrementalOnly || !MayBeCuredByRebuild(error) || HasMovedOn(lake, *plan.view)) throw;
    if (error.code() == ErrorCode::kStorage && HasLostOldFiles(plan)) {
      obstacle = "files of an earlier version are gone, as happens after a VACUUM";
    } else {
      obstacle = "the incremental refresh failed: " + error.MessageWithoutValues();
      fault = error;
    }
  }
  result = {.name = result.name,
            .policy = lake::Policy::kFull,
            .reason = fmt::format("{}, and {}", result.reason, obstacle),
            .started_micros = result.started_micros,
            .is_sensitive = result.is_sensitive};
  const std::string warning = result.name.ToString() + " needed a rebuild, because the incremental refresh failed: ";
  if (fault) result.Warn(warning + fault->message(), warning + fault->MessageWithoutValues());
  return false;
}

void Announce(const RefreshPlan& plan, lake::ViewResult& result) {
  result.policy = plan.decision.policy;
  result.reason = plan.decision.reason;
  result.is_sensitive = plan.bound.reads_sensitive || lake::IsSensitive(plan.view->properties);
  RefuseLossOfColumns(plan);
  RefuseForbiddenRebuild(plan);
}

/// Does work on the view's rows, whose errors may be those of losing a race.
template <typename Work>
auto OnRows(lake::Lake& lake, const lake::Object& view, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    // The refresh that came first has deleted the side files that this one was reading.
    const bool has_lost = MayBeCuredByRebuild(error) && HasMovedOn(lake, view);
    throw has_lost ? Error(ErrorCode::kDeltaConflict, error.MessageWithoutValues()) : error;
  }
}

delta::SnapshotPtr Update(lake::Lake& lake, const lake::LiveRun& run, const RefreshPlan& plan, ingest::Intake* intake,
                          lake::Publication* publication, lake::ViewResult& result) {
  const lake::Object& view = *plan.view;
  if (plan.decision.policy == lake::Policy::kIncremental) {
    ViewUpdate update(lake, view.place, view.snapshot, plan.bound, plan.clock_micros, result, intake);
    if (OnRows(lake, view, [&] { return TryIncrement(lake, update, plan, result); }))
      return update.Commit(run.id(), "REFRESH", publication);
  }
  std::optional<delta::Metadata> metadata = MetadataForNewColumns(plan);
  ViewUpdate update(lake, view.place, view.snapshot, plan.bound, plan.clock_micros, result, intake);
  OnRows(lake, view, [&] { update.Rebuild(std::move(metadata)); });
  return update.Commit(run.id(), "REFRESH", publication);
}

lake::ObjectPtr CarryOut(lake::Lake& lake, const lake::LiveRun& run, RefreshPlan& plan, lake::Publication* publication,
                         lake::ViewResult& result) {
  Announce(plan, result);
  std::unique_ptr<ingest::Intake> intake;
  if (plan.folder && !plan.folder->empty()) {
    intake = OnRows(lake, *plan.view, [&] { return std::make_unique<ingest::Intake>(lake, *plan.folder); });
    PlanOverIntake(lake, *intake, plan);
    Announce(plan, result);
  }
  lake::ObjectPtr view = plan.view;
  if (plan.decision.policy == lake::Policy::kNone) {
    result.message = "No source was updated, so nothing was refreshed.";
    result.rules = ActionsOf(view->RequireDefinition());
    result.standing = plan.record.value().result.standing;
  } else {
    view = lake::MakeObject(lake, view->name, Update(lake, run, plan, intake.get(), publication, result));
  }
  if (plan.folder) FinishFolder(*plan.folder, intake.get(), view->properties, publication, result);
  return view;
}

bool HasReadLaterVersion(const SourceChange& source) { return source.recorded_version > source.current_version; }

// Asking for each view apart would double the requests of a run that has nothing to do.
void ForgetMendedFailures(const lake::Lake& lake, lake::LiveRun& run, const std::vector<lake::ViewResult>& results) {
  try {
    const std::set<lake::ObjectName> failures = lake::ListFailures(lake);
    for (const lake::ViewResult& result : results) {
      if (result.policy == lake::Policy::kNone && result.status == lake::Status::kCompleted &&
          failures.contains(result.name))
        lake::ForgetFailure(lake, result.name);
    }
  } catch (const Error& error) {
    run.Warn("the samples of earlier failures could not be deleted: " + error.MessageWithoutValues());
  }
}

void DescribeAsItStands(lake::Catalog& catalog, lake::ViewResult& result) {
  result.standing.reset();
  try {
    const lake::ObjectPtr view = catalog.Find(result.name);
    if (!view || !view->definition) return;
    if (result.rules.empty()) result.rules = ActionsOf(*view->definition);
    if (const auto record = lake::ReadRecord(*view->RequireSnapshot())) result.standing = record->result.standing;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the result already says what is wrong with the view
  }
}

}  // namespace

lake::ViewResult RefreshView(lake::Catalog& catalog, const lake::LiveRun& run, const lake::ObjectName& name,
                             Mode mode) {
  lake::Lake& lake = catalog.lake();
  bool is_first_attempt = true;
  return ResultOfWork(name, [&](lake::ViewResult& result) {
    lake::RetryOnConflict([&] {
      result = {.name = name, .started_micros = result.started_micros};
      std::optional<RefreshPlan> plan;
      if (std::exchange(is_first_attempt, false)) plan = PlanToCarryOut(catalog, run, name, mode);
      if (!plan || IsOutdated(lake, *plan)) plan = PlanWithNewPins(lake, run, name, mode);
      catalog.Advance(CarryOut(lake, run, *plan, nullptr, result));
    });
  });
}

void CarryOutRefresh(lake::Catalog& catalog, const lake::LiveRun& run, RefreshPlan plan, lake::ViewResult& result) {
  catalog.Advance(CarryOut(catalog.lake(), run, plan, nullptr, result));
}

lake::ViewResult StageRefresh(lake::Catalog& catalog, const lake::LiveRun& run, const lake::ObjectName& name, Mode mode,
                              lake::Publication& publication) {
  return ResultOfWork(name, [&](lake::ViewResult& result) {
    RefreshPlan plan = PlanToCarryOut(catalog, run, name, mode);
    if (!publication.keeps_others_out() && plan.decision.policy != lake::Policy::kNone &&
        (HasMovedOn(catalog.lake(), *plan.view) || std::ranges::any_of(plan.decision.sources, HasReadLaterVersion)))
      throw Error(ErrorCode::kDeltaConflict, "another refresh came first");
    catalog.Advance(CarryOut(catalog.lake(), run, plan, &publication, result));
  });
}

lake::ViewResult ResultOfWork(const lake::ObjectName& name, const std::function<void(lake::ViewResult&)>& work) {
  const Stopwatch stopwatch;
  lake::ViewResult result{.name = name, .started_micros = NowMicros()};
  try {
    work(result);
  } catch (const Error& error) {
    MarkFailed(result, error);
  } catch (const std::bad_alloc&) {
    MarkFailed(result, Error(ErrorCode::kOutOfMemory, "there is not enough memory"));
  } catch (const std::exception& fault) {
    MarkFailed(result, Error(ErrorCode::kInternal, fault.what()));
  }
  result.duration_ms = stopwatch.ElapsedMillis();
  return result;
}

void MarkFailed(lake::ViewResult& result, const Error& error) {
  result.MarkFailed(
      error.code() == ErrorCode::kDeltaConflict
          ? Error(ErrorCode::kRefreshConflict,
                  fmt::format("other writers kept committing to {} first: {}", result.name.Quoted(), error.message()))
          : error);
  if (!result.policy && result.status == lake::Status::kFailed) {
    result.policy = lake::Policy::kFull;
    result.reason = "it cannot be refreshed as it stands";
  }
}

lake::RunResult FinishRun(lake::Catalog& catalog, lake::LiveRun& run, std::vector<lake::ViewResult> results) {
  for (lake::ViewResult& result : results) {
    if (result.status != lake::Status::kCompleted) DescribeAsItStands(catalog, result);
  }
  ForgetMendedFailures(catalog.lake(), run, results);
  ForgetSensitiveRowsAfter(results, catalog, run);
  return run.Finish(std::move(results));
}

lake::ViewResult NotStarted(const lake::ObjectName& name, const Error& cause) {
  lake::ViewResult result{.name = name, .reason = cause.message(), .started_micros = NowMicros()};
  if (cause.code() == ErrorCode::kCancelled) {
    MarkFailed(result, cause);
  } else {
    result.status = lake::Status::kSkipped;
    result.message = "An upstream view failed, so this one was skipped.";
    result.error = cause;
  }
  return result;
}

}  // namespace mlv::refresh
