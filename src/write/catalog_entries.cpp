#include "write/catalog_entries.h"

#include <set>
#include <vector>

#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "write/locks.h"

namespace mlv::write {
namespace {

// Views may have referred to the lake before it was attached, so attaching it can close a cycle.
void RefuseCycleThrough(lake::Lake& lake, const lake::Attachment& attachment) {
  lake::Catalog catalog(lake);
  catalog.lakes().Suppose(attachment);
  const lake::Graph graph(catalog);
  std::set<lake::ObjectName> names;
  for (const auto& [name, node] : graph.nodes()) {
    if (name.lake == attachment.name) names.insert(name);
  }
  graph.InDependencyOrder(names);
}

}  // namespace

void StoreAttachment(lake::Lake& lake, const lake::Attachment& attachment) {
  const auto lock = LockNames(lake);
  RefuseCycleThrough(lake, attachment);
  std::vector<lake::Attachment> attachments = lake::ReadStoredAttachments(lake.root());
  std::erase_if(attachments, [&](const lake::Attachment& entry) { return entry.name == attachment.name; });
  attachments.insert(attachments.begin(), attachment);
  lake::WriteAttachments(lake, attachments);
}

bool DropAttachment(lake::Lake& lake, const std::string& name) {
  if (!lake::IsLake(lake.root())) return false;
  const auto lock = LockNames(lake);
  std::vector<lake::Attachment> attachments = lake::ReadStoredAttachments(lake.root());
  if (std::erase_if(attachments, [&](const lake::Attachment& entry) { return entry.name == name; }) == 0) return false;
  lake::WriteAttachments(lake, attachments);
  return true;
}

void StoreShortcut(lake::Lake& lake, const lake::ObjectName& name, const lake::Shortcut& shortcut, bool replace) {
  lake::RefuseLedger(name);
  lake::RefuseTaskName(lake, name);
  lake::RequireSchema(lake.root(), name.schema);
  const std::string location = lake::OpenShortcut(lake, name, shortcut)->shortcut.value();
  const auto lock = LockNames(lake);
  if (const lake::ObjectPtr existing = lake::ReadObject(lake, name); existing && !(replace && existing->shortcut)) {
    lake::ThrowExists(*existing, existing->shortcut
                                     ? "Add OR REPLACE to change a shortcut, or IF NOT EXISTS to leave it."
                                     : "A shortcut replaces only a shortcut. Drop this first.");
  }
  lake::PlainViewFile(lake.root(), name)
      .Replace(lake::EncodeShortcut({.location = location, .comment = shortcut.comment}));
}

void StoreTask(lake::Lake& lake, const lake::Task& task, bool replace) {
  lake::RefuseLedger(task.name);
  lake::RequireSchema(lake.root(), task.name.schema);
  const auto lock = LockNames(lake);
  lake::Catalog catalog(lake);
  if (const lake::ObjectPtr object = catalog.Find(task.name))
    lake::ThrowExists(*object, "A task needs a name of its own.");
  if (!replace) lake::RefuseTaskName(lake, task.name, "Add OR REPLACE to change it, or IF NOT EXISTS to leave it.");
  std::vector<lake::Task> tasks = lake::ListTasks(lake);
  std::erase_if(tasks, [&](const lake::Task& other) { return other.name == task.name; });
  tasks.push_back(task);
  lake::Graph(catalog, tasks, lake::Extent::kUpstream).InDependencyOrder({task.name});  // Refuses a cycle.
  lake::TaskInputsFile(lake, task.name).Delete();
  lake::FileOfTask(lake, task.name).Replace(lake::EncodeTask(task));
}

bool DropTask(const lake::Lake& lake, const lake::ObjectName& name) {
  if (!lake::FileOfTask(lake, name).Exists()) return false;
  lake::TaskInputsFile(lake, name).Delete();
  lake::FileOfTask(lake, name).Delete();
  return true;
}

}  // namespace mlv::write
