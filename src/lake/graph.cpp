#include "lake/graph.h"

#include <algorithm>
#include <deque>

#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "delta/properties.h"
#include "lake/catalog.h"
#include "lake/lake.h"

namespace mlv::lake {
namespace {

using Nodes = std::map<ObjectName, GraphNode>;

GraphNode MakeNode(const ObjectName& name, ObjectKind kind, const delta::Properties& properties) {
  GraphNode node{.name = name, .kind = kind, .area = std::string(Trim(delta::PropertyText(properties, kAreaProperty)))};
  for (const std::string_view tag : Split(delta::PropertyText(properties, kTagsProperty), ',')) {
    if (!Trim(tag).empty()) node.tags.emplace_back(Trim(tag));
  }
  return node;
}

std::vector<ObjectName> SourcesOfObject(const Object& object) {
  return object.definition ? object.definition->Inputs() : std::vector<ObjectName>();
}

// A task that merges into a table reads it too, which is no cycle.
std::vector<ObjectName> SourcesOfTask(const Task& task) {
  std::set<ObjectName> sources(task.reads.begin(), task.reads.end());
  for (const ObjectName& written : task.writes) sources.erase(written);
  return {sources.begin(), sources.end()};
}

bool TaskWrites(const Task& task, const ObjectName& name) {
  return std::ranges::any_of(task.writes, [&](const ObjectName& written) {
    return written == name || (name.schema.empty() && written.schema.empty() && name.name.starts_with(written.name));
  });
}

GraphNode& NodeOrUnlisted(Nodes& nodes, const ObjectName& name) {
  const GraphNode unlisted{.name = name, .kind = name.schema.empty() ? ObjectKind::kFolder : ObjectKind::kMissing};
  return nodes.try_emplace(name, unlisted).first->second;
}

enum class Through : uint8_t { kAnything, kAllButSteps };

std::set<ObjectName> Reachable(const Nodes& nodes, const GraphNode& start, std::vector<ObjectName> GraphNode::* edges,
                               Through through = Through::kAnything) {
  std::set<ObjectName> reached;
  std::vector<const GraphNode*> pending{&start};
  while (!pending.empty()) {
    const GraphNode* node = pending.back();
    pending.pop_back();
    for (const ObjectName& name : node->*edges) {
      const GraphNode& next = nodes.at(name);
      const bool goes_on = through == Through::kAnything || !IsStep(next.kind);
      if (reached.insert(name).second && goes_on) pending.push_back(&next);
    }
  }
  return reached;
}

// In `path`, each view reads the next, and the last is the first again.
[[noreturn]] void ThrowCycle(const std::vector<ObjectName>& path) {
  throw Error({.code = ErrorCode::kCycle,
               .message = "a view cannot depend on itself: " + JoinNames(path, " -> "),
               .hint = "Each view in the path reads the next. Change or drop one of them."});
}

// `waiting` counts each node's sources that could not be ordered. Following such sources must lead into a cycle.
[[noreturn]] void ThrowCycleAbove(const Nodes& nodes, const std::map<ObjectName, size_t>& waiting, ObjectName name) {
  std::vector<ObjectName> path;
  while (std::ranges::find(path, name) == path.end()) {
    path.push_back(name);
    name = *std::ranges::find_if(nodes.at(name).sources, [&](const ObjectName& next) { return waiting.at(next) > 0; });
  }
  path.erase(path.begin(), std::ranges::find(path, name));
  path.push_back(name);
  ThrowCycle(path);
}

// Objects that a development lake borrows read only its base lake, so they cannot be part of a cycle.
ObjectPtr FindForCycle(Catalog& catalog, const ObjectName& name) {
  return name.is_attached() ? catalog.FindReadable(name) : catalog.Find(name);
}

}  // namespace

Graph Graph::Load(Lake& lake) {
  lake.RequireExists();
  Catalog catalog(lake);
  return Graph(catalog);
}

Graph::Graph(Catalog& catalog) {
  std::vector<ObjectPtr> objects;
  std::vector<Task> tasks;
  DoInParallel(catalog.lake().root().parallelism(),
               {[&] { tasks = ListTasks(catalog.lake()); }, [&] { objects = catalog.List(); }});
  Link(catalog, objects, tasks, Extent::kUpstream);
}

Graph::Graph(Catalog& catalog, const std::vector<Task>& tasks, Extent extent) {
  Link(catalog, catalog.List(), tasks, extent);
}

void Graph::Link(Catalog& catalog, const std::vector<ObjectPtr>& objects, const std::vector<Task>& tasks,
                 Extent extent) {
  std::vector<ObjectName> listed;
  const auto add = [&](GraphNode node, std::vector<ObjectName> sources) {
    listed.push_back(node.name);
    node.sources = std::move(sources);
    nodes_[listed.back()] = std::move(node);
  };
  for (const ObjectPtr& object : objects)
    add(MakeNode(object->name, object->kind, object->properties), SourcesOfObject(*object));
  for (const Task& task : tasks) add(MakeNode(task.name, ObjectKind::kTask, task.properties), SourcesOfTask(task));
  // The list grows during the loop.
  for (size_t next = 0; next < listed.size(); ++next) {  // NOLINT(modernize-loop-convert)
    for (const ObjectName& source : nodes_.at(listed[next]).sources) {
      if (!source.is_attached() || nodes_.contains(source)) continue;
      if (extent == Extent::kOneLake) {
        add({.name = source, .kind = ObjectKind::kTable}, {});
      } else if (const ObjectPtr object = catalog.FindReadable(source)) {
        add({.name = source, .kind = object->kind}, SourcesOfObject(*object));
      }
    }
  }
  for (const ObjectName& name : listed) {
    for (const ObjectName& source : nodes_.at(name).sources) NodeOrUnlisted(nodes_, source).dependants.push_back(name);
  }
  // An object that a development lake borrows counts as a table, since that lake cannot refresh it.
  for (auto& [name, node] : nodes_) {
    if (node.kind == ObjectKind::kMissing && catalog.lake().base() && catalog.FindReadable(name))
      node.kind = ObjectKind::kTable;
  }
  for (const Task& task : tasks) AddWriter(task);
}

void Graph::AddWriter(const Task& task) {
  for (const ObjectName& written : task.writes) NodeOrUnlisted(nodes_, written);
  for (auto& [name, node] : nodes_) {
    if (!TaskWrites(task, name)) continue;
    node.sources.push_back(task.name);
    nodes_.at(task.name).dependants.push_back(name);
  }
}

const GraphNode& Graph::Get(const ObjectName& name) const {
  if (const auto found = nodes_.find(name); found != nodes_.end()) return found->second;
  std::vector<std::string> known;
  std::string hint;
  for (const auto& [other, node] : nodes_) {
    known.push_back(other.ToString());
    if (other.name == name.name) hint = "Did you mean " + Quote(other.ToString()) + "?";
  }
  throw Error({.code = ErrorCode::kTableNotFound,
               .message = (name.schema.empty() ? "no view reads " : "there is no table or view ") + name.Quoted(),
               .hint = hint.empty() ? SuggestNames(name.ToString(), known) : hint});
}

ObjectName Graph::ParseName(const Lake& lake, std::string_view text) const {
  if (text.find('/') == std::string_view::npos) return lake.ParseName(text);
  const std::string path(text);
  for (const std::string& spelling : {path + "/", "Files/" + path, "Files/" + path + "/"}) {
    if (nodes_.contains({.name = spelling})) return {.name = spelling};
  }
  return {.name = path};
}

std::set<ObjectName> Graph::Upstream(const ObjectName& name) const {
  return Reachable(nodes_, Get(name), &GraphNode::sources);
}

std::set<ObjectName> Graph::Downstream(const ObjectName& name) const {
  return Reachable(nodes_, Get(name), &GraphNode::dependants);
}

std::set<ObjectName> Graph::Readers(const ObjectName& name) const {
  return Reachable(nodes_, Get(name), &GraphNode::dependants, Through::kAllButSteps);
}

std::set<ObjectName> Graph::Inputs(const ObjectName& name) const {
  return Reachable(nodes_, Get(name), &GraphNode::sources, Through::kAllButSteps);
}

std::vector<ObjectName> Graph::InDependencyOrder(const std::set<ObjectName>& names) const {
  std::map<ObjectName, size_t> waiting;
  std::set<ObjectName> level;
  for (const auto& [name, node] : nodes_) {
    waiting[name] = node.sources.size();
    if (node.sources.empty()) level.insert(name);
  }
  std::vector<ObjectName> order;
  while (!level.empty()) {
    std::set<ObjectName> next;
    for (const ObjectName& name : level) {
      if (names.contains(name)) order.push_back(name);
      for (const ObjectName& dependant : nodes_.at(name).dependants) {
        if (--waiting[dependant] == 0) next.insert(dependant);
      }
    }
    level = std::move(next);
  }
  for (const ObjectName& name : names) {
    if (waiting.at(name) > 0) ThrowCycleAbove(nodes_, waiting, name);
  }
  return order;
}

void RefuseCycle(Catalog& catalog, const ObjectName& name, std::span<const ObjectName> sources) {
  std::map<ObjectName, ObjectName> read_by;
  std::deque<ObjectName> pending;
  const auto visit = [&](const ObjectName& reader, std::span<const ObjectName> read) {
    for (const ObjectName& source : read) {
      if (read_by.try_emplace(source, reader).second) pending.push_back(source);
    }
  };
  const std::vector<Task> tasks = ListTasks(catalog.lake());
  visit(name, sources);
  for (; !pending.empty() && !read_by.contains(name); pending.pop_front()) {
    const ObjectName& next = pending.front();
    if (const ObjectPtr object = next.schema.empty() ? nullptr : FindForCycle(catalog, next))
      visit(next, SourcesOfObject(*object));
    for (const Task& task : tasks) {
      if (task.name == next) visit(next, SourcesOfTask(task));
      if (TaskWrites(task, next)) visit(next, {&task.name, 1});
    }
  }
  if (!read_by.contains(name)) return;

  std::vector<ObjectName> path{name};
  for (ObjectName reader = read_by.at(name); reader != name; reader = read_by.at(reader)) path.push_back(reader);
  path.push_back(name);
  std::ranges::reverse(path);
  ThrowCycle(path);
}

}  // namespace mlv::lake
