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

/// Returns the chosen steps and all upstream of them, except the views of lakes that are not attached as writable.
std::set<lake::ObjectName> SelectWithUpstreamLakes(lake::Catalog& catalog, const lake::Graph& graph,
                                                   const std::vector<std::string>& selectors);

/// The part of a run that lies in other lakes. Each of those has a run of the same id, in its own ledger.
class UpstreamRuns {
 public:
  /// Starts a run in each other lake that has some of the steps. If that fails in a lake, only that lake's views fail.
  UpstreamRuns(runs::RunContext& context, const std::vector<lake::ObjectName>& steps, const lake::RunOrigin& origin);

  /// Refreshes a view of another lake. Safe to call on several threads. A failure is returned in the result.
  lake::ViewResult Refresh(const lake::ObjectName& view, refresh::Mode mode);

  /// Ends this lake's run and the others, each with its share of the results, and returns the run as a whole.
  lake::RunResult FinishWith(runs::LiveRun& own, std::vector<lake::ViewResult> results);

 private:
  struct Outcome {
    std::once_flag once;
    lake::ViewResult result;
  };

  /// The run in one other lake, or the error that kept it from starting.
  struct Part {
    std::unique_ptr<runs::LiveRun> run;
    std::optional<Error> fault;
    /// Keyed by the lake's own names. A lake that is reached in two ways has two labels, and each view still runs once.
    std::map<lake::ObjectName, Outcome> views;
  };

  /// Ends the runs in the other lakes, and adds their warnings to `own`.
  void FinishOthers(const std::vector<lake::ViewResult>& results, runs::LiveRun& own);
  void Start(lake::Catalog& catalog, const lake::RunOrigin& origin, Part& part);
  static lake::ViewResult TakeStep(lake::Catalog& catalog, Part& part, const lake::ObjectName& view,
                                   refresh::Mode mode);

  runs::RunContext& context_;
  lake::Catalog& catalog_;
  std::map<lake::Catalog*, Part> parts_;
};

}  // namespace mlv::pipeline
