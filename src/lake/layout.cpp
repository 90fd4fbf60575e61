#include "lake/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "delta/log_files.h"
#include "delta/staging_folder.h"

namespace mlv::lake {
namespace {

constexpr std::string_view kPlainViewSuffix = ".json";
constexpr std::string_view kMarkOfNewTable = "_mlv_creating";

storage::Place TablesFolder(const storage::Place& root) { return root.Child("Tables"); }

storage::Place PlainViewFolder(const storage::Place& root, std::string_view schema) {
  return StateFolder(root).Child("views").Child(schema);
}

storage::Place ChildInAnyCase(const storage::Place& folder, std::string_view name) {
  storage::Place exact = folder.Child(name);
  if (exact.store().KnowsFolder(exact.path())) return exact;
  // In a cloud, one listing answers for the folder's other children too.
  const std::vector<storage::Entry> entries = folder.List();
  if (std::ranges::count(entries, name, &storage::Entry::name) > 0) return exact;
  for (const storage::Entry& entry : entries) {
    if (entry.is_folder && EqualsIgnoreCase(entry.name, name)) return folder.Child(entry.name);
  }
  return exact;
}

std::vector<std::string> NamedFolders(const storage::Place& folder) {
  std::vector<std::string> names;
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder && IsValidNamePart(entry.name)) names.push_back(entry.name);
  }
  return names;
}

/// The folders directly under Tables. Those with a log are tables, as in a lakehouse without schemas.
struct TopFolders {
  std::vector<std::string> tables;
  std::vector<std::string> schemas;
};

TopFolders ListTopFolders(const storage::Place& root) {
  const std::vector<std::string> names = NamedFolders(TablesFolder(root));
  std::vector<uint8_t> has_log(names.size());
  ForEachInParallel(names.size(), root.parallelism(),
                    [&](size_t index) { has_log[index] = HasLog(TablesFolder(root).Child(names[index])) ? 1 : 0; });
  TopFolders folders;
  for (size_t index = 0; index < names.size(); ++index)
    (has_log[index] != 0 ? folders.tables : folders.schemas).push_back(ToLower(names[index]));
  return folders;
}

/// Whether a new table belongs directly under Tables, the only place where Fabric would show it in a lakehouse without
/// schemas. A lakehouse with schemas always has the default one.
bool LacksSchemas(const storage::Place& root, const storage::Place& new_table) {
  if (!root.IsInOneLake() || SchemaFolder(root, kDefaultSchema).IsFolder() || !TablesFolder(root).IsFolder())
    return false;
  std::vector<std::string> others = NamedFolders(TablesFolder(root));
  std::erase(others, new_table.name());
  return others.empty() || std::ranges::any_of(others, [&](const std::string& name) {
           const storage::Place folder = TablesFolder(root).Child(name);
           return HasLog(folder) || MarkOfNewTable(folder).Exists();
         });
}

bool IsPlainFolder(const storage::Entry& entry) {
  return entry.is_folder && !entry.is_link && !delta::IsStagingName(entry.name);
}

// A writer that is at work needs its staging folder, however empty, and the folders that it is about to move files to.
bool IsUnused(const storage::Place& folder) {
  delta::DeleteAbandonedStaging(folder);
  return std::ranges::all_of(folder.List(), [&](const storage::Entry& entry) {
    return entry.name == kMarkOfNewTable || (IsPlainFolder(entry) && IsUnused(folder.Child(entry.name)));
  });
}

void DeleteEmptyFolders(const storage::Place& folder) {
  for (const storage::Entry& entry : folder.List()) {
    if (entry.name == kMarkOfNewTable) {
      folder.Child(entry.name).Delete();
    } else if (IsPlainFolder(entry)) {
      DeleteEmptyFolders(folder.Child(entry.name));
    } else {
      return;
    }
  }
  if (folder.List().empty()) folder.Delete();
}

}  // namespace

storage::Place StateFolder(const storage::Place& root) { return root.Child("Files/_mlv"); }

storage::Place GitCommitFile(const storage::Place& root) { return StateFolder(root).Child("commit.txt"); }

storage::Place SchemaFolder(const storage::Place& root, std::string_view schema) {
  return ChildInAnyCase(TablesFolder(root), schema);
}

storage::Place TableFolder(const storage::Place& root, const ObjectName& name) {
  storage::Place folder = ChildInAnyCase(SchemaFolder(root, name.schema), name.name);
  // Looking for the log would cost a request for each table.
  if (name.schema != kDefaultSchema || (folder.IsLocal() ? HasLog(folder) : folder.IsFolder())) return folder;
  // A lakehouse without schemas has its tables directly under Tables. They count as the default schema's.
  storage::Place outer = ChildInAnyCase(TablesFolder(root), name.name);
  return HasLog(outer) || LacksSchemas(root, outer) ? outer : folder;
}

ObjectName NameOfFolder(const storage::Place& table) {
  const std::string schema = table.Parent().name();
  return {.schema = schema == "Tables" ? std::string(kDefaultSchema) : ToLower(schema), .name = ToLower(table.name())};
}

storage::Place PlainViewFile(const storage::Place& root, const ObjectName& name) {
  return PlainViewFolder(root, name.schema).Child(name.name + std::string(kPlainViewSuffix));
}

bool IsLake(const storage::Place& root) {
  return (!root.IsLocal() || root.IsFolder()) && (TablesFolder(root).IsFolder() || root.Child("Files").IsFolder());
}

bool HasLog(const storage::Place& table) { return delta::LogFolder(table).Exists(); }

bool SchemaExists(const storage::Place& root, std::string_view schema) {
  if (schema == kDefaultSchema) return true;
  const storage::Place folder = SchemaFolder(root, schema);
  return (folder.Exists() && !HasLog(folder)) || !PlainViewFolder(root, schema).List().empty();
}

void RequireSchema(const storage::Place& root, std::string_view schema) {
  if (SchemaExists(root, schema)) return;
  std::string hint = SuggestNames(schema, ListSchemas(root));
  if (hint.empty()) hint = fmt::format("Create it with CREATE SCHEMA {}.", QuoteIfNeeded(schema));
  throw Error({.code = ErrorCode::kSchemaNotFound, .message = "there is no schema " + Quote(schema), .hint = hint});
}

std::vector<std::string> ListSchemas(const storage::Place& root) {
  std::set<std::string> schemas{std::string(kDefaultSchema)};
  TopFolders top;
  std::vector<std::string> of_views;
  DoInParallel(root.parallelism(), {[&] { top = ListTopFolders(root); },
                                    [&] { of_views = NamedFolders(StateFolder(root).Child("views")); }});
  schemas.insert(top.schemas.begin(), top.schemas.end());
  // A copy of the lake may have lost the empty folder of a schema that has only plain views.
  for (const std::string& name : of_views) {
    if (!schemas.contains(name) && SchemaExists(root, name)) schemas.insert(name);
  }
  return {schemas.begin(), schemas.end()};
}

std::vector<ObjectName> ListCandidates(const storage::Place& root, const std::string& schema) {
  std::set<ObjectName> names;
  std::vector<std::string> tables;
  std::vector<storage::Entry> views;
  TopFolders top;
  DoInParallel(root.parallelism(), {[&] { tables = NamedFolders(SchemaFolder(root, schema)); },
                                    [&] { views = PlainViewFolder(root, schema).List(); },
                                    [&] { top = schema == kDefaultSchema ? ListTopFolders(root) : TopFolders(); }});
  for (const std::string& name : Concatenate(tables, top.tables)) names.insert({schema, ToLower(name)});
  for (const storage::Entry& entry : views) {
    if (!entry.name.ends_with(kPlainViewSuffix)) continue;
    const std::string name = entry.name.substr(0, entry.name.size() - kPlainViewSuffix.size());
    if (IsValidNamePart(name)) names.insert({schema, name});
  }
  return {names.begin(), names.end()};
}

storage::Place MarkOfNewTable(const storage::Place& table) { return table.Child(kMarkOfNewTable); }

void DeleteIfNoFiles(const storage::Place& folder) {
  if (IsUnused(folder)) DeleteEmptyFolders(folder);
}

}  // namespace mlv::lake
