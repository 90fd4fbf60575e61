#include "refresh/explain.h"

#include "base/append.h"
#include "base/clock.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "refresh/increment.h"
#include "refresh/listing.h"
#include "refresh/workspaces.h"
#include "runs/result_json.h"
#include "write/file_layout.h"

namespace mlv::refresh {
namespace {

/// A workspace that runs nothing, so that the whole change comes out as one plan for `explain --sql`.
class DryRunWorkspace final : public EstimatingWorkspace {
 public:
  incremental::HeldRows Hold(const plan::PlanPtr& plan) override { return {.plan = plan}; }
  std::vector<Row> Read(const plan::PlanPtr&) override { ThrowInternal("rows that were never computed are read"); }
  void ExpectFullPass(const plan::PlanPtr&, std::string_view) override {}
  double MeasureRowsPerKey(const plan::PlanPtr&, const plan::Expressions&) override { return 1; }
  const Thresholds& thresholds() const override { return thresholds_; }

 private:
  Thresholds thresholds_;
};

std::string SqlOfRefresh(lake::Lake& lake, const RefreshPlan& plan) {
  // The rows that flows would take are not known without taking them.
  if (plan.bound().flows || !plan.bound().plan) return {};
  DryRunWorkspace workspace;
  incremental::Derivation derivation(ChangesOfSources(plan), workspace, EarlierClock(plan));
  const plan::PlanPtr rows = plan.decision.policy() == lake::Policy::kIncremental
                                 ? ChangeOfView(plan.bound().plan, derivation).rows
                                 : plan.bound().plan;
  return rows ? plan.bound().EngineIn(lake).Explain({.plan = rows, .clock_micros = plan.clock_micros}) : "";
}

std::vector<IndexOfTable> ListIndexes(lake::Catalog& catalog, const lake::ObjectName& view, const RefreshPlan& plan) {
  std::vector<IndexOfTable> indexes;
  for (const lake::ObjectPtr& table : Concatenate(plan.bound().sources, {plan.view})) {
    for (engine::IndexSummary& index :
         engine::IndexCache(catalog.lake().database(), table->place).List(*table->snapshot))
      indexes.push_back({.table = catalog.lakes().Translate(view.lake, table->name), .index = std::move(index)});
  }
  return indexes;
}

write::FileLayout ExplainLayout(lake::Catalog& catalog, const lake::Object& view) {
  write::FileLayout layout{.kind = ChooseLayout(catalog, view), .order = view.RequireDefinition().cluster_by};
  if (layout.order.empty() && layout.kind == lake::Layout::kDirectLake)
    layout.order = write::LayoutOf(*view.snapshot).order;
  return layout;
}

Json SourceJson(const source::Change& source) {
  return {{"name", source.name.ToString()},
          {"recorded_version", JsonOrNull(source.recorded_version)},
          {"current_version", JsonOrNull(source.current_version)},
          {"changed", source.effect != source::Effect::kNone},
          {"description", source.description}};
}

}  // namespace

Explanation Explain(lake::Lake& lake, const lake::ObjectName& view, Mode mode, bool with_sql) {
  lake.RequireExists();
  lake::Catalog catalog(lake);
  const RefreshPlan plan = Decide(catalog.Of(view.lake), view.WithoutLake(), mode, NowMicros());
  RefuseForbidden(plan);
  std::vector<source::Change> changes;
  for (const source::SourcePtr& read : plan.inputs.sources) {
    source::Change& source = changes.emplace_back(read->change());
    if (!source.name.schema.empty()) source.name = catalog.lakes().Translate(view.lake, source.name);
  }
  return {.view = view,
          .decision = plan.decision,
          .sources = std::move(changes),
          .stale_upstream = FindStaleAbove(catalog, {view}),
          .indexes = ListIndexes(catalog, view, plan),
          .layout = ExplainLayout(catalog.Of(view.lake), *plan.view),
          .sql = with_sql ? SqlOfRefresh(lake, plan) : ""};
}

Json ExplanationJson(const Explanation& explanation) {
  Json json;
  json["name"] = explanation.view.ToString();
  json["policy"] = lake::PolicyName(explanation.decision.policy());
  json["reason"] = explanation.decision.Describe();
  json["sources"] = Json::array();
  for (const source::Change& source : explanation.sources) json["sources"].push_back(SourceJson(source));
  json["stale_upstream"] = runs::NamesJson(explanation.stale_upstream);
  json["indexes"] = Json::array();
  for (const auto& [table, index] : explanation.indexes) {
    json["indexes"].push_back(
        {{"table", table.ToString()}, {"key", index.key}, {"files", index.files}, {"bytes", index.bytes}});
  }
  json["layout"] = lake::LayoutName(explanation.layout.kind);
  json["sorted_by"] = explanation.layout.order;
  if (!explanation.sql.empty()) json["sql"] = explanation.sql;
  return json;
}

}  // namespace mlv::refresh
