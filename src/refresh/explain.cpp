#include "refresh/explain.h"

#include "base/clock.h"
#include "refresh/increment.h"
#include "refresh/listing.h"
#include "refresh/workspaces.h"

namespace mlv::refresh {
namespace {

std::string SqlOfRefresh(lake::Lake& lake, const RefreshPlan& plan) {
  PaperWorkspace workspace;
  incremental::Derivation derivation(ChangesOfSources(plan), workspace);
  const plan::PlanPtr rows = plan.decision.policy == lake::Policy::kIncremental
                                 ? ChangeOfView(plan.bound.plan, derivation).rows
                                 : plan.bound.plan;
  return rows ? plan.bound.EngineIn(lake).Explain({.plan = rows, .clock_micros = plan.clock_micros}) : "";
}

}  // namespace

Explanation Explain(lake::Lake& lake, const lake::ObjectName& view, Mode mode, bool with_sql) {
  lake.RequireExists();
  lake::Catalog catalog(lake);
  RefreshPlan plan = PlanRefresh(catalog.Of(view.lake), view.WithoutLake(), mode, NowMicros());
  RefuseLossOfColumns(plan);
  RefuseForbiddenRebuild(plan);
  for (SourceChange& source : plan.decision.sources) {
    if (!source.name.schema.empty()) source.name = catalog.lakes().Translate(view.lake, source.name);
  }
  return {.view = view,
          .decision = plan.decision,
          .stale_upstream = FindStaleAbove(catalog, {view}),
          .sql = with_sql ? SqlOfRefresh(lake, plan) : ""};
}

}  // namespace mlv::refresh
