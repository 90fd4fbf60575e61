#include "erase/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/error_code.h"
#include "delta/log.h"
#include "delta/log_files.h"
#include "ingest/folder/settings.h"
#include "ingest/load_marks.h"
#include "lake/attachment.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/links.h"
#include "lake/record.h"
#include "view/stored_inputs.h"
#include "write/dropped.h"
#include "write/undo.h"

namespace mlv::erase {
namespace {

using Names = std::set<lake::ObjectName>;

/// Lists the folders `<folder>/<schema>/<name>`.
std::vector<storage::Place> TablesBelow(const storage::Place& folder) {
  std::vector<storage::Place> tables;
  for (const storage::Entry& schema : folder.List()) {
    if (!schema.is_folder || schema.is_link) continue;
    for (const storage::Entry& table : folder.Child(schema.name).List()) {
      if (table.is_folder && !table.is_link) tables.push_back(folder.Child(schema.name).Child(table.name));
    }
  }
  return tables;
}

/// The ids of the tables whose rows a view may have in any file, whether or not it still reads them.
std::set<std::string> IdsOfOrigins(const lake::Object& view) {
  const std::optional<lake::Record> record =
      view.definition && view.snapshot ? lake::ReadRecord(*view.snapshot) : std::nullopt;
  std::set<std::string> ids;
  if (!record) return ids;
  for (const lake::SourceVersion& source : record->sources) ids.insert(source.table_id);
  for (const auto& [id, version] : record->former_sources) {
    if (view.definition.value().keeps_history() || delta::ReadCommit(view.place, version)) ids.insert(id);
  }
  for (const auto& [name, flow] : record->history.value_or(lake::History()).flows) {
    for (const lake::SourceVersion& position : flow.positions) ids.insert(position.table_id);
  }
  return ids;
}

/// A table that is kept only so that its removal can be undone.
struct Retired {
  /// The enclosing folder that must be deleted with the table.
  storage::Place folder;
  lake::ObjectName name;
  std::vector<lake::ObjectName> sources;
  std::string title;
  /// The Delta table's id. Empty if its log cannot be read.
  std::string id;
  std::set<std::string> origins;
};

std::vector<Retired> ListRetired(lake::Lake& lake) {
  std::vector<Retired> all;
  const auto add = [&](const storage::Place& whole, const storage::Place& tables, const std::string& title) {
    for (const storage::Place& table : TablesBelow(tables)) {
      const lake::ObjectName name = lake::NameOfFolder(table);
      Retired& retired = all.emplace_back(whole, name, std::vector<lake::ObjectName>(), title + name.ToString());
      try {
        const delta::SnapshotPtr snapshot = delta::Log(table, lake.database()).Latest();
        if (!snapshot) continue;
        retired.id = snapshot->metadata().id;
        lake::Object object = *lake::MakeObject(lake, name, snapshot);
        object.place = table;
        if (object.definition) retired.sources = object.definition->sources;
        retired.origins = IdsOfOrigins(object);
      } catch (const Error& error) {
        // A table that cannot be read is still matched by its name.
        if (error.code() == ErrorCode::kCancelled) throw;
      }
    }
  };
  const storage::Place drops = write::FolderOfDrops(lake);
  for (const storage::Entry& entry : drops.List())
    add(drops.Child(entry.name), drops.Child(entry.name), "the dropped ");
  const storage::Place runs = write::FolderOfUndo(lake);
  for (const storage::Entry& entry : runs.List()) {
    const storage::Place run = runs.Child(entry.name);
    for (const char* part : {"removed", "taken"})
      add(run, run.Child(part), fmt::format("what a rollback of the run {} needs, since it has rows of ", entry.name));
  }
  return all;
}

bool MayHaveFiles(const lake::Lake& lake, const ingest::FolderSettings& folder) try {
  return !ingest::ListFiles(lake, folder).files.empty();
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return true;
}

class ScopeFinder {
 public:
  /// `ids` are the ids of the tables that are already known to be in the scope.
  ScopeFinder(lake::Lake& first, std::set<std::string> ids) : first_(first), ids_(std::move(ids)) {}

  void AddTarget(lake::Lake& lake, const lake::Object& target) {
    target.RequireChangeable();
    target.RequireSnapshot();
    lake::RefuseLink(target.place);
    Add(lake, target, true);
    const auto actions = target.snapshot->transactions() | std::views::values;
    for (const std::string& file : ingest::FilesOfMarks(std::vector(actions.begin(), actions.end()))) {
      if (file.find("://") != std::string::npos || storage::Place::Parse(file).Exists())
        NoteUnreached(fmt::format("the file {}, which was loaded into {}", file, TitleOf(lake, target.name)));
    }
    if (!target.definition) return;
    lake::Catalog catalog(lake);
    for (const lake::FolderRead& read : view::StoredInputsOf(catalog, target).folders) {
      const ingest::FolderSettings folder = ingest::SettingsOf(lake, target, read);
      if (MayHaveFiles(lake, folder))
        NoteUnreached(fmt::format("the files in {}, which {} reads", folder.location, TitleOf(lake, target.name)));
    }
  }

  /// Adds the lake's views that read what has been found so far.
  void Explore(lake::Lake& lake, bool is_writable) {
    lake::Catalog catalog(lake);
    const lake::Graph graph(catalog, lake::ListTasks(lake));
    Names& reached = reached_[&lake];
    Names downstream;
    Names former_readers;
    for (const auto& [name, node] : graph.nodes()) {
      const bool has_rows = !name.schema.empty() && node.kind != lake::ObjectKind::kTask;
      const lake::ObjectPtr object = has_rows ? catalog.FindReadable(name) : nullptr;
      if (!object) continue;
      if (keys_.contains(KeyOf(*object))) {
        reached.insert(name);
      } else if (!name.is_attached() && !object->shortcut && IsAnyReached(IdsOfOrigins(*object))) {
        former_readers.insert(name);
        downstream.insert(name);
      } else {
        continue;
      }
      downstream.merge(graph.Downstream(name));
    }
    for (const lake::ObjectName& name : graph.InDependencyOrder(downstream)) {
      const lake::GraphNode& node = graph.Get(name);
      const auto is_reached = [&](const lake::ObjectName& source) { return reached.contains(source); };
      if (!former_readers.contains(name) && std::ranges::none_of(node.sources, is_reached)) continue;
      if (node.kind == lake::ObjectKind::kTask) {
        NoteUnreached(fmt::format("what the task {} has written{}{}", TitleOf(lake, name),
                                  node.dependants.empty() ? "" : ": ", lake::JoinNames(node.dependants)));
      } else if (reached.insert(name).second && node.kind == lake::ObjectKind::kMaterializedView) {
        AddView(lake, catalog.Find(name), is_writable);
      }
    }
  }

  void AddRetired(lake::Lake& lake) {
    Names& reached = reached_[&lake];
    std::vector<Retired> left = ListRetired(lake);
    const auto is_reached = [&](const lake::ObjectName& name) { return reached.contains(name); };
    const auto take = [&](const Retired& retired) {
      if (!retired.folder.name().starts_with(kDeletingPrefix) && !is_reached(retired.name) &&
          std::ranges::none_of(retired.sources, is_reached) && !IsAnyReached(retired.origins))
        return false;
      ids_.insert(retired.id);
      reached.insert(retired.name);
      scope_.retired.emplace_back(retired.folder, retired.title);
      return true;
    };
    // One retired table may have read another, so this repeats until no more are found.
    while (std::erase_if(left, take) > 0) {
    }
  }

  void NoteUnreached(std::string text) {
    if (std::ranges::count(scope_.unreached, text) == 0) scope_.unreached.push_back(std::move(text));
  }

  Scope& scope() { return scope_; }
  const std::set<std::string>& ids() const { return ids_; }
  /// Whether a search that starts with ids() would decide everything as this one did.
  bool IsFinal() const { return !HasAnyOf(ruled_out_); }

 private:
  bool IsAnyReached(const std::set<std::string>& ids) {
    if (HasAnyOf(ids)) return true;
    ruled_out_.insert(ids.begin(), ids.end());
    return false;
  }

  bool HasAnyOf(const std::set<std::string>& ids) const {
    return std::ranges::any_of(ids, [&](const std::string& id) { return ids_.contains(id); });
  }

  std::string TitleOf(const lake::Lake& lake, const lake::ObjectName& name) const {
    return &lake == &first_ ? name.ToString() : fmt::format("{} in {}", name.ToString(), lake.location());
  }

  void AddView(lake::Lake& lake, const lake::ObjectPtr& view, bool is_writable) {
    // `view` is null for a view that a development lake only reads from its base.
    if (!view || keys_.contains(KeyOf(*view))) return;
    if (is_writable && !lake::FindLink(view->place)) {
      Add(lake, *view, false);
    } else {
      keys_.insert(KeyOf(*view));
      NoteUnreached(fmt::format("the view {}, which is read-only here", TitleOf(lake, view->name)));
    }
  }

  void Add(lake::Lake& lake, const lake::Object& object, bool is_target) {
    keys_.insert(KeyOf(object));
    if (object.snapshot) ids_.insert(object.snapshot->metadata().id);
    scope_.subjects.push_back({&lake, object.name, TitleOf(lake, object.name), is_target});
  }

  lake::Lake& first_;
  std::set<std::string> ids_;
  /// The ids that were not in `ids_` when IsAnyReached answered no.
  std::set<std::string> ruled_out_;
  std::set<std::string> keys_;
  std::map<const lake::Lake*, Names> reached_;
  Scope scope_;
};

void Search(ScopeFinder& finder, lake::Lake& lake, const lake::ObjectName& target,
            const std::vector<lake::Lake*>& others) {
  finder.AddTarget(lake, *lake::Catalog(lake).Get(target));
  std::vector<lake::Lake*>& writable = finder.scope().lakes = {&lake};
  const auto is_known = [&](const lake::Lake* other) {
    return std::ranges::any_of(writable,
                               [&](const lake::Lake* it) { return lake::IsSameFolder(it->root(), other->root()); });
  };
  for (lake::Lake* other : others) {
    other->RequireExists();
    if (is_known(other)) continue;
    writable.push_back(other);
    // A development lake may have a table of its own in place of the one in its base.
    const bool is_for_development = other->base() && lake::IsSameFolder(*other->base(), lake.root());
    const lake::ObjectPtr copy = is_for_development ? lake::Catalog(*other).Find(target) : nullptr;
    if (copy && copy->snapshot && !copy->shortcut) finder.AddTarget(*other, *copy);
  }
  std::vector<lake::Lake*> read_only;
  for (const lake::Attachment& attachment : lake::ListAttachments(lake)) {
    lake::Lake& other = lake.Neighbour(storage::Place::Parse(attachment.location));
    if (!is_known(&other)) (attachment.is_writable ? writable : read_only).push_back(&other);
  }
  // Lakes may read each other, so this repeats until no more views are found.
  for (size_t count = 0; count != finder.scope().subjects.size();) {
    count = finder.scope().subjects.size();
    for (lake::Lake* each : writable) finder.Explore(*each, true);
  }
  for (lake::Lake* each : read_only) finder.Explore(*each, false);
  for (lake::Lake* each : writable) finder.AddRetired(*each);
}

}  // namespace

std::string KeyOf(const lake::Object& object) {
  const storage::Place& place = object.place;
  return place.IsLocal() ? std::filesystem::weakly_canonical(place.path()).string() : place.path();
}

Scope FindScope(lake::Lake& lake, const lake::ObjectName& target, const std::vector<lake::Lake*>& others) {
  // A view may have read a table that is found only later. The search then starts over, which keeps the views in order.
  for (std::set<std::string> ids;;) {
    ScopeFinder finder(lake, ids);
    Search(finder, lake, target, others);
    if (finder.IsFinal()) return std::move(finder.scope());
    ids = finder.ids();
  }
}

}  // namespace mlv::erase
