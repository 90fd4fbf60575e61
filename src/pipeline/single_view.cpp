#include "pipeline/single_view.h"

#include "base/error_code.h"
#include "lake/graph.h"
#include "pipeline/finish.h"
#include "refresh/refresh.h"
#include "write/locks.h"

namespace mlv::pipeline {
namespace {

void RequireReplaceable(const lake::Object& old) {
  old.RequireChangeable();
  old.RequireKind(lake::ObjectKind::kMaterializedView);
  old.RequireSnapshot();
  // A damaged definition can be replaced; what a newer program keeps beside its definition is unknown to us.
  if (old.fault && old.fault->code() == ErrorCode::kNewerFormat) throw Error(*old.fault);
}

/// Commits a new view under the lock on names, and checks the name again, since other views may have been defined while
/// the rows were computed.
class ClaimingCommitter final : public write::DirectCommitter {
 public:
  ClaimingCommitter(std::string run_id, const refresh::NewView& view)
      : DirectCommitter(std::move(run_id)), view_(view) {}

  delta::SnapshotPtr Add(const lake::ObjectName& name, write::StagedCommit& commit) override {
    const auto lock = write::LockNames(commit.lake());
    lake::Catalog now(commit.lake());
    lake::RefuseCycle(now, name, view_.bound.definition.sources);
    if (const auto rival = now.Find(name); rival && (rival->kind == lake::ObjectKind::kPlainView || rival->shortcut))
      lake::ThrowExists(*rival);
    return DirectCommitter::Add(name, commit);
  }

 private:
  const refresh::NewView& view_;
};

// A statement that is refused outright, or is tried again, has no place in the history of refreshes.
bool BelongsInLedger(const Error& error, const lake::ViewResult& result) {
  if (error.code() == ErrorCode::kDeltaConflict || error.code() == ErrorCode::kCancelled) return false;
  return result.rows_processed > 0 || error.code() == ErrorCode::kConstraintViolation;
}

}  // namespace

lake::RunResult RunOne(lake::Lake& lake, const lake::ObjectName& view, refresh::Mode mode) {
  write::FinishIntents(lake);
  runs::RunContext context(lake);
  context.pins().GetView(view);
  runs::LiveRun run(context, lake, {}, {view});
  run.NoteStart(view);
  std::vector<lake::ViewResult> results{refresh::RefreshView(context.pins(), context, view, mode)};
  WarnOfUpstream(context.pins(), results, run);
  return FinishRun(context.pins(), run, std::move(results));
}

lake::RunResult CreateView(lake::Catalog& catalog, const refresh::NewView& view) {
  if (const lake::ObjectPtr old = catalog.Find(view.name)) RequireReplaceable(*old);
  lake::RefuseCycle(catalog, view.name, view.bound.definition.sources);

  runs::RunContext context(catalog.lake());
  refresh::RefreshPlan plan = refresh::PlanDefinition(catalog, view, context.clock_micros());
  runs::LiveRun run(context, catalog.lake(), {.trigger = lake::RunTrigger::kCreate}, {view.name});
  run.NoteStart(view.name);
  ClaimingCommitter committer(context.id(), view);
  lake::ViewResult result = refresh::CarryOut(context.pins(), std::move(plan), committer);
  result.is_refused_edit = result.error && catalog.Find(view.name) != nullptr;
  if (result.error && !BelongsInLedger(*result.error, result)) {
    run.Discard();
    throw Error(*result.error);
  }
  return FinishRun(context.pins(), run, {std::move(result)});
}

lake::RunResult ForgetFiles(lake::Catalog& catalog, const lake::ObjectName& name, const ast::ForgetFiles& statement) {
  runs::RunContext context(catalog.lake());
  refresh::RefreshPlan plan{.view = catalog.GetView(name), .clock_micros = context.clock_micros()};
  plan.inputs = source::OpenInputsToForget(catalog, plan.view, statement);
  plan.record = lake::ReadRecord(*plan.view->snapshot);
  plan.decision.reasons = {{refresh::ReasonCode::kForgetting, plan.inputs.sources.front()->change().description}};

  runs::LiveRun run(context, catalog.lake(), {}, {name});
  run.NoteStart(name);
  write::DirectCommitter committer(context.id());
  lake::ViewResult result = refresh::CarryOut(catalog, std::move(plan), committer);
  if (result.error) {
    run.Discard();
    throw Error(*result.error);
  }
  return FinishRun(catalog, run, {std::move(result)});
}

}  // namespace mlv::pipeline
