// Traces rows on through the views downstream.
#include <algorithm>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/graph.h"
#include "plan/volatility.h"
#include "trace/forward.h"
#include "trace/report.h"
#include "view/sensitivity.h"

namespace mlv::trace {
namespace {

struct Reached {
  int level = 0;
  plan::PlanPtr rows;
};

/// Adds a stop for the rows that each DROP rule drops, and returns the `columns` of the remaining rows.
plan::PlanPtr ApplyRules(const view::BoundView& view, const plan::Columns& columns, Outcome& outcome, Finder& finder) {
  if (!outcome.rows) return nullptr;
  for (size_t index = 0; index < view.rules.checks.size(); ++index) {
    const engine::RowCheck& check = view.rules.checks[index];
    if (check.action != MismatchAction::kDrop) continue;
    const lake::Constraint& rule = view.definition.constraints[view.rules.check_constraints[index]];
    const plan::PlanPtr dropped = plan::MakeFilter(outcome.rows, engine::Violates(check));
    if (plan::PlanPtr held = finder.Hold(plan::MakeSelection(dropped, view.columns())))
      outcome.stops.push_back({"the rule " + rule.name + ", " + rule.rule, std::move(held)});
  }
  return finder.Hold(plan::MakeSelection(plan::MakeFilter(outcome.rows, view.rules.IsKept()), columns));
}

/// Reports and returns the view's rows that were derived from the rows `reached` upstream.
plan::PlanPtr FollowInto(Report& report, int level, const Located& where,
                         const std::map<lake::ObjectName, Reached>& reached) {
  const ViewAsRead view(where);
  if (view.bound().volatility == plan::Volatility::kRandom)
    throw Error(ErrorCode::kUnsupported, "its query gives other values each time");
  Finder finder = report.FinderFor(view);
  std::map<plan::TablePtr, plan::PlanPtr> given;
  for (const lake::ObjectPtr& source : view.bound().sources) {
    const auto found = reached.find(source->name);
    if (found == reached.end() || view.bound().parents.contains(source->name)) continue;
    const plan::PlanPtr read = finder.Hold(finder.MatchingByName(plan::MakeScan(source->rows), found->second.rows));
    if (read) given[source->rows] = read;
    if (const plan::PlanPtr unread = finder.Hold(
            read ? Without(found->second.rows, finder.MatchingByName(found->second.rows, read)) : found->second.rows))
      report.Add(level, FindingKind::kStopped, where, unread,
                 "not read yet: it has not been refreshed since " + source->name.ToString() + " got them");
  }
  Outcome outcome = FindOutcome(view.bound().plan, given, finder);
  const plan::PlanPtr kept = ApplyRules(view.bound(), view.AllRows()->columns, outcome, finder);
  for (const Stop& stop : outcome.stops)
    report.Add(level, FindingKind::kStopped, where, stop.rows, "stopped by " + stop.cause);
  plan::PlanPtr stored = kept ? finder.Hold(finder.MatchingByName(plan::MakeScan(where.object->rows), kept)) : nullptr;
  report.Add(level, FindingKind::kRows, where, stored,
             kept && !stored ? "its history has other rows than its query gives now" : "");
  return stored;
}

}  // namespace

void TraceDestinations(Report& report, const Located& start, const plan::PlanPtr& rows) {
  lake::Catalog& catalog = report.catalog();
  const lake::Graph graph(catalog, lake::ListTasks(catalog.lake()));
  if (!graph.nodes().contains(start.name)) return;
  std::map<lake::ObjectName, Reached> reached{{start.name, {.rows = WithoutAddresses(rows)}}};
  for (const lake::ObjectName& name : graph.InDependencyOrder(graph.Downstream(start.name))) {
    int level = 0;
    for (const lake::ObjectName& input : graph.Inputs(name)) {
      if (reached.contains(input)) level = std::max(level, reached.at(input).level + 1);
    }
    const lake::ObjectKind kind = graph.Get(name).kind;
    if (level > 0 && kind == lake::ObjectKind::kTask)
      report.Add({.level = level,
                  .kind = FindingKind::kRemark,
                  .object = name.ToString(),
                  .note = "what a task does with rows is not known"});
    if (level == 0 || kind != lake::ObjectKind::kMaterializedView) continue;
    const Located view = Located::In(catalog, catalog.GetReadable(name));
    report.SetSensitive(view::IsSensitive(catalog, *view.object));
    report.Attempt(level, view, [&] {
      if (plan::PlanPtr found = FollowInto(report, level, view, reached)) reached[name] = {level, std::move(found)};
    });
  }
}

}  // namespace mlv::trace
