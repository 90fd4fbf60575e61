#include "pipeline/upstream_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lake/lake.h"
#include "pipeline/finish.h"
#include "refresh/refresh.h"
#include "refresh/result.h"
#include "write/locks.h"

namespace mlv::pipeline {

std::set<lake::ObjectName> SelectWithUpstreamLakes(lake::Catalog& catalog, const lake::Graph& graph,
                                                   const std::vector<std::string>& selectors) {
  const std::set<lake::ObjectName> chosen = lake::SelectAcrossLakes(catalog.lake(), graph, selectors);
  std::set<lake::ObjectName> steps = chosen;
  std::erase_if(steps, [&](const lake::ObjectName& step) { return !catalog.lakes().IsWritable(step.lake); });
  if (steps.empty() && !chosen.empty()) catalog.lakes().RequireWritable(*chosen.begin());
  return steps;
}

UpstreamRuns::UpstreamRuns(runs::RunContext& context, const std::vector<lake::ObjectName>& steps,
                           const lake::RunOrigin& origin)
    : context_(context), catalog_(context.pins()) {
  for (const lake::ObjectName& step : steps) {
    if (step.is_attached()) parts_[&catalog_.Of(step.lake)].views.try_emplace(step.WithoutLake());
  }
  for (auto& [other, part] : parts_) Start(*other, origin, part);
}

void UpstreamRuns::Start(lake::Catalog& catalog, const lake::RunOrigin& origin, Part& part) {
  std::vector<lake::ObjectName> views;
  views.reserve(part.views.size());
  for (const auto& [view, outcome] : part.views) views.push_back(view);
  try {
    write::FinishIntents(catalog.lake());
    part.run = std::make_unique<runs::LiveRun>(context_, catalog.lake(), origin, std::move(views));
  } catch (const Error& error) {
    part.fault = error;
  }
}

lake::ViewResult UpstreamRuns::TakeStep(lake::Catalog& catalog, Part& part, const lake::ObjectName& view,
                                        refresh::Mode mode) {
  if (part.fault) return refresh::TimeStep(view, [&]() -> lake::ViewResult { throw Error(*part.fault); });
  part.run->NoteStart(view);
  lake::ViewResult result = refresh::RefreshView(catalog, part.run->context(), view, mode);
  part.run->NoteEnd(result);
  return result;
}

lake::ViewResult UpstreamRuns::Refresh(const lake::ObjectName& view, refresh::Mode mode) {
  lake::Catalog& other = catalog_.Of(view.lake);
  Part& part = parts_.at(&other);
  const lake::ObjectName name = view.WithoutLake();
  Outcome& outcome = part.views.at(name);
  std::call_once(outcome.once, [&] { outcome.result = TakeStep(other, part, name, mode); });
  lake::ViewResult result = outcome.result;
  result.name = view;
  return result;
}

void UpstreamRuns::FinishOthers(const std::vector<lake::ViewResult>& results, runs::LiveRun& own) {
  std::map<lake::Catalog*, std::vector<lake::ViewResult>> shares;
  for (const lake::ViewResult& result : results) {
    if (!result.name.is_attached()) continue;
    std::vector<lake::ViewResult>& share = shares[&catalog_.Of(result.name.lake)];
    if (std::ranges::count(share, result.name.WithoutLake(), &lake::ViewResult::name) == 0)
      share.emplace_back(result).name.lake.clear();
  }
  for (auto& [other, share] : shares) {
    const std::unique_ptr<runs::LiveRun>& run = parts_.at(other).run;
    if (!run) continue;
    const lake::RunResult finished = FinishRun(*other, *run, std::move(share));
    for (const std::string& warning : finished.warnings)
      own.Warn(fmt::format("in the lake at {}, {}", other->lake().location(), warning));
  }
}

lake::RunResult UpstreamRuns::FinishWith(runs::LiveRun& own, std::vector<lake::ViewResult> results) {
  std::vector<lake::ViewResult> own_results = results;
  std::erase_if(own_results, [](const lake::ViewResult& result) { return result.name.is_attached(); });
  FinishOthers(results, own);
  lake::RunResult run = FinishRun(catalog_, own, std::move(own_results));
  auto finished = run.views.begin();
  for (lake::ViewResult& result : results) {
    if (!result.name.is_attached()) result = std::move(*finished++);
  }
  run.views = std::move(results);
  run.status = runs::StatusOfRun(run.views);
  return run;
}

}  // namespace mlv::pipeline
