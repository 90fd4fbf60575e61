#include "report/overview.h"

#include "base/clock.h"
#include "lake/catalog.h"
#include "lake/task.h"

namespace mlv::report {
namespace {

// Another program may have stored an invalid duration, which must not hide the rest of the lake.
void AddAges(lake::Lake& lake, const lake::Object& object, int64_t now_micros, NodeState& state) {
  try {
    state.target_lag = lake::TargetLagOf(object.properties);
    state.age = lake::AgeOf(lake, object, now_micros);
  } catch (const Error& error) {
    state.object->freshness = refresh::Freshness::kBroken;
    state.object->reason = error.message();
  }
}

void AddProvenance(const delta::Properties& properties, NodeState& state) {
  if (properties.contains(lake::kOwnerProperty)) state.owner = properties.at(lake::kOwnerProperty);
  if (properties.contains(lake::kCommitProperty)) state.commit = properties.at(lake::kCommitProperty);
}

void AddObjects(lake::Catalog& catalog, Overview& overview) {
  for (refresh::ObjectSummary& summary : refresh::ListObjects(catalog.lake())) {
    const auto state = overview.states.find(summary.name);
    const lake::ObjectPtr object = catalog.FindReadable(summary.name);
    if (state == overview.states.end() || !object) continue;
    state->second.comment = summary.comment;
    state->second.object = std::move(summary);
    state->second.shortcut = object->shortcut.value_or("");
    AddProvenance(object->properties, state->second);
    AddAges(catalog.lake(), *object, overview.micros, state->second);
  }
}

void SpreadOverdue(Overview& overview) {
  for (const auto& [name, state] : overview.states) {
    if (!state.age || !state.age->is_overdue) continue;
    for (const lake::ObjectName& reader : overview.graph.Downstream(name)) {
      overview.states.at(reader).overdue_sources.push_back(name);
    }
  }
}

}  // namespace

Overview ReadOverview(lake::Lake& lake) {
  lake::Catalog catalog(lake);
  Overview overview{.micros = NowMicros(), .graph = lake::Graph(catalog)};
  std::map<lake::ObjectName, LastRefresh> refreshes = ReadLastRefreshes(lake);
  for (const auto& [name, node] : overview.graph.nodes()) {
    NodeState& state = overview.states[name];
    const auto last = refreshes.find(name);
    if (last != refreshes.end() && lake::IsStep(node.kind)) state.last = std::move(last->second);
  }
  AddObjects(catalog, overview);
  for (const lake::Task& task : lake::ListTasks(lake)) {
    if (!overview.states.contains(task.name)) continue;
    overview.states.at(task.name).comment = task.comment;
    AddProvenance(task.properties, overview.states.at(task.name));
  }
  SpreadOverdue(overview);
  return overview;
}

}  // namespace mlv::report
