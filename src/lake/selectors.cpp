#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"

namespace mlv::lake {
namespace {

using NodeTest = std::function<bool(const GraphNode&)>;

NodeTest ParseSelector(const Lake& lake, const Graph& graph, std::string_view selector) {
  if (selector.starts_with("tag:")) {
    return [wanted = selector.substr(4)](const GraphNode& node) {
      return std::ranges::any_of(node.tags, [&](const std::string& tag) { return EqualsIgnoreCase(tag, wanted); });
    };
  }
  if (selector.starts_with("area:")) {
    return [wanted = selector.substr(5)](const GraphNode& node) {
      return !wanted.empty() && EqualsIgnoreCase(node.area, wanted);
    };
  }
  if (selector == "*") return [](const GraphNode& node) { return !node.name.is_attached(); };
  if (selector.find('/') != std::string_view::npos) {
    return [folder = graph.ParseName(lake, selector)](const GraphNode& node) { return node.name == folder; };
  }
  if (selector.ends_with(".*")) {
    selector.remove_suffix(2);
    return [any = lake.ParseName(std::string(selector) + ".any")](const GraphNode& node) {
      return node.name.schema == any.schema && node.name.lake == any.lake;
    };
  }
  const ObjectName name = lake.ParseName(selector);
  if (!graph.nodes().contains(name)) {
    if (name.is_attached()) throw Error(ErrorCode::kSelectedNotFound, "no view of this lake reads " + name.Quoted());
    ThrowNotFound(lake, name, ErrorCode::kSelectedNotFound, KindName(ObjectKind::kMaterializedView));
  }
  return [name](const GraphNode& node) { return node.name == name; };
}

std::set<ObjectName> SelectNodes(const Lake& lake, const Graph& graph, std::string_view selector) {
  const bool upstream = selector.starts_with('+');
  if (upstream) selector.remove_prefix(1);
  const bool downstream = selector.ends_with('+');
  if (downstream) selector.remove_suffix(1);

  const NodeTest matches = ParseSelector(lake, graph, selector);
  std::set<ObjectName> selected;
  for (const auto& [name, node] : graph.nodes()) {
    if (!matches(node)) continue;
    selected.insert(name);
    if (upstream) selected.merge(graph.Upstream(name));
    if (downstream) selected.merge(graph.Downstream(name));
  }
  return selected;
}

std::set<ObjectName> SelectOfKind(const Lake& lake, const Graph& graph, std::span<const std::string> selectors,
                                  bool (*is_wanted)(const GraphNode&)) {
  std::set<ObjectName> views;
  const auto is_other = [&](const ObjectName& name) { return !is_wanted(graph.Get(name)); };
  if (selectors.empty()) {
    for (const auto& [name, node] : graph.nodes()) {
      if (!is_other(name)) views.insert(name);
    }
  }
  for (const std::string& selector : selectors) {
    std::set<ObjectName> selected = SelectNodes(lake, graph, selector);
    const bool has_attached = std::ranges::any_of(selected, &ObjectName::is_attached);
    std::erase_if(selected, is_other);
    if (selected.empty()) {
      throw Error(
          {.code = ErrorCode::kSelectedNotFound,
           .message = fmt::format("the selector {} chooses no materialized view", Quote(selector)),
           .hint = has_attached
                       ? "Add + for the views here that read it. `mlv refresh --upstream-lakes` also takes other "
                         "lakes' views."
                       : "`mlv ls` lists the views. A table's name followed by + chooses the views that read it."});
    }
    views.merge(selected);
  }
  return views;
}

}  // namespace

std::set<ObjectName> SelectViews(const Lake& lake, const Graph& graph, std::span<const std::string> selectors) {
  return SelectOfKind(lake, graph, selectors, [](const GraphNode& node) {
    return node.kind == ObjectKind::kMaterializedView && !node.name.is_attached();
  });
}

std::set<ObjectName> SelectSteps(const Lake& lake, const Graph& graph, std::span<const std::string> selectors) {
  return SelectOfKind(lake, graph, selectors,
                      [](const GraphNode& node) { return IsStep(node.kind) && !node.name.is_attached(); });
}

std::set<ObjectName> SelectAcrossLakes(const Lake& lake, const Graph& graph, std::span<const std::string> selectors) {
  const std::set<ObjectName> chosen =
      SelectOfKind(lake, graph, selectors, [](const GraphNode& node) { return IsStep(node.kind); });
  std::set<ObjectName> steps = chosen;
  if (selectors.empty()) return steps;
  for (const ObjectName& name : chosen) steps.merge(graph.Upstream(name));
  std::erase_if(steps, [&](const ObjectName& name) { return !IsStep(graph.Get(name).kind); });
  return steps;
}

}  // namespace mlv::lake
