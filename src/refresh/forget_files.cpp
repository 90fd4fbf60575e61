#include "refresh/forget_files.h"

#include "base/clock.h"
#include "ingest/folder/forgetting.h"
#include "refresh/decision.h"
#include "refresh/refresh_view.h"

namespace mlv::refresh {

lake::RunResult ForgetFiles(lake::Catalog& catalog, const lake::ObjectName& name, const ast::ForgetFiles& statement) {
  const lake::ObjectPtr view = catalog.GetView(name);
  if (!view->RequireDefinition().files) throw Error(ErrorCode::kWrongObjectType, name.Quoted() + " reads no files");
  RefreshPlan plan{.view = view, .folder = ingest::PlanForgetting(catalog.lake(), *view, statement)};
  plan.decision.reason = plan.folder->description;
  // A view that has lost its bookkeeping cannot be replaced until this has succeeded, so its columns must not stop it.
  if (!plan.folder->before) plan.provisional_columns = view->snapshot->schema();

  lake::LiveRun run(catalog.lake(), {}, {name});
  run.NoteStart(name);
  plan.clock_micros = run.started_micros();
  lake::ViewResult result{.name = name, .started_micros = NowMicros()};
  try {
    CarryOutRefresh(catalog, run, std::move(plan), result);
  } catch (const Error&) {
    run.Discard();
    throw;
  }
  return FinishRun(catalog, run, {std::move(result)});
}

}  // namespace mlv::refresh
