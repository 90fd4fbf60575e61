#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/graph.h"
#include "refresh/mode.h"
#include "runs/live_run.h"
#include "runs/run_context.h"

namespace mlv::pipeline {

/// The chosen steps and all upstream of them, less the views of lakes that are not attached as writable.
std::set<lake::ObjectName> SelectWithUpstreamLakes(lake::Catalog& catalog, const lake::Graph& graph,
                                                   const std::vector<std::string>& selectors);

/// The part of a run that lies in other lakes. Each of those has a run of the same id, in its own ledger.
class UpstreamRuns {
 public:
  /// Starts a run in each other lake that has some of the steps. A lake that allows none fails only its own views.
  UpstreamRuns(runs::RunContext& context, const std::vector<lake::ObjectName>& steps, const lake::RunOrigin& origin);

  /// Safe to call on several threads. A failure is part of the result.
  lake::ViewResult Refresh(const lake::ObjectName& view, refresh::Mode mode);

  /// Ends this lake's run and the others, each with its share of the results, and gives the run as a whole.
  lake::RunResult FinishWith(runs::LiveRun& own, std::vector<lake::ViewResult> results);

 private:
  struct Part {
    std::unique_ptr<runs::LiveRun> run;
    std::optional<Error> fault;
    /// By the lake's own names. A lake that is reached in two ways has two labels, and each view still runs once.
    std::map<lake::ObjectName, std::once_flag> turns;
    std::map<lake::ObjectName, lake::ViewResult> results;
  };

  /// Their warnings go to this lake's run.
  void FinishOthers(const std::vector<lake::ViewResult>& results, runs::LiveRun& own);
  void Start(lake::Catalog& catalog, const lake::RunOrigin& origin, Part& part);
  static lake::ViewResult TakeStep(lake::Catalog& catalog, Part& part, const lake::ObjectName& view,
                                   refresh::Mode mode);

  runs::RunContext& context_;
  lake::Catalog& catalog_;
  std::map<lake::Catalog*, Part> parts_;
};

}  // namespace mlv::pipeline
