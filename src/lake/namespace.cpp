#include "lake/namespace.h"

#include <fmt/format.h>

#include <tuple>

#include "base/text.h"
#include "delta/drop.h"
#include "delta/move.h"
#include "lake/dropped.h"
#include "lake/failures.h"
#include "lake/graph.h"
#include "lake/layout.h"
#include "lake/ledger.h"
#include "lake/links.h"
#include "lake/new_folder.h"
#include "lake/publication_steps.h"
#include "lake/task.h"

namespace mlv::lake {
namespace {

storage::Place ViewsLockFile(const Lake& lake) { return StateFolder(lake.root()).Child("views.lock"); }

void FinishPublication(Lake& lake) {
  const auto views = LockViews(lake);
  if (const std::optional<Decision> decision = Decision::Read(lake)) decision->CarryOut();
}

bool HasOwnFolder(const Object& object) { return object.kind != ObjectKind::kPlainView && !object.shortcut; }

// Requires the lock on views. If that has been lost, another process may have written its own steps meanwhile. Such a
// conflict must not reach the statement: it would run again, on whatever table has the name by then.
Decision WriteDown(Lake& lake, const PublicationStep& step) {
  while (true) {
    try {
      return Decision::Make(lake, {step});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaConflict) throw;
    }
    if (const std::optional<Decision> other = Decision::Read(lake)) other->CarryOut();
  }
}

// A move in a cloud takes many requests, so it is written down first, for the next writer to finish.
delta::MoveOutcome MoveInCloud(Lake& lake, const Object& table, const storage::Place& target) {
  const MoveStep step{
      .from = PathInLake(lake, table.place), .to = PathInLake(lake, target), .table_id = TableIdOf(table)};
  const auto views = LockViews(lake);
  const Decision decision = WriteDown(lake, {table.name, step});
  try {
    const delta::MoveOutcome outcome = delta::MoveTable(delta::Log(table.place, lake.database()), target, step.table_id,
                                                        [&] { return decision.IsPending(); });
    decision.End();
    return outcome;
  } catch (const Error& error) {
    // A move that could not even begin, as for lack of rights, would fail for every later writer too.
    if (target.List().empty()) {
      decision.End();
      throw;
    }
    throw Error({.code = error.code(),
                 .message = error.message(),
                 .hint = "The next command that writes to the lake finishes this statement."});
  }
}

delta::MoveOutcome MoveOnDisk(Lake& lake, const Object& table, const storage::Place& target) {
  DeleteLeavings(target);
  return delta::MoveTable(delta::Log(table.place, lake.database()), target, TableIdOf(table), [] { return true; });
}

// Requires the lock on names. False if the table is no longer in its folder.
bool MoveToFolder(Lake& lake, const Object& table, const storage::Place& target) {
  const delta::MoveOutcome outcome =
      target.IsLocal() ? MoveOnDisk(lake, table, target) : MoveInCloud(lake, table, target);
  if (outcome != delta::MoveOutcome::kInTheWay) return outcome == delta::MoveOutcome::kMoved;
  RefuseWorkInFolder(target);
  throw Error(ErrorCode::kTableExists, fmt::format("the folder {} is in the way", target.path()));
}

[[noreturn]] void ThrowChangedMeanwhile(const Object& object) {
  throw Error(ErrorCode::kTableNotFound, object.Describe() + " was moved or dropped by another command meanwhile");
}

void MoveToName(Lake& lake, const Object& table, const ObjectName& name) {
  RefuseLink(TableFolder(lake.root(), name));
  if (!MoveToFolder(lake, table, FolderForNewTable(lake, name))) ThrowChangedMeanwhile(table);
}

// In a cloud each of the two writes has a condition, so neither can touch a view that came later.
void MovePlainView(const Lake& lake, const Object& view, const ObjectName& to) {
  const storage::Place old_file = PlainViewFile(lake.root(), view.name);
  const storage::Place new_file = PlainViewFile(lake.root(), to);
  const std::optional<std::string> content = old_file.Read();
  if (!content) ThrowChangedMeanwhile(view);
  if (!(old_file.IsLocal() ? old_file.RenameTo(new_file) : new_file.ReplaceIf(std::nullopt, content)))
    throw Error(ErrorCode::kTableExists, to.Quoted() + " already exists");
  std::ignore = old_file.ReplaceIf(content, std::nullopt);
}

bool DropPlainView(Lake& lake, const Object& view) {
  const storage::Place file = PlainViewFile(lake.root(), view.name);
  const std::optional<std::string> content = file.Read();
  if (!content) return false;
  const ObjectPtr now = ReadObject(lake, view.name);
  const auto query_of = [](const Object& object) { return object.definition ? object.definition->query : ""; };
  if (!now || now->shortcut != view.shortcut || query_of(*now) != query_of(view)) return false;
  return file.ReplaceIf(content, std::nullopt);
}

bool PurgeTable(Lake& lake, const Object& table) {
  const auto views = LockViews(lake);
  const Decision decision = WriteDown(lake, {table.name, ClearStep{PathInLake(lake, table.place)}});
  const bool has_dropped = delta::DropTable(delta::Log(table.place, lake.database()), TableIdOf(table));
  decision.End();
  return has_dropped;
}

void RefuseTableAsSchema(const Lake& lake, const std::string& schema) {
  const storage::Place folder = SchemaFolder(lake.root(), schema);
  if (!HasLog(folder)) return;
  throw Error(ErrorCode::kInvalidName,
              fmt::format("{} cannot be a schema, because {} is a table", Quote(schema), folder.path()));
}

}  // namespace

std::unique_ptr<storage::Lock> LockNames(Lake& lake) {
  auto lock = StateFolder(lake.root()).Child("names.lock").Acquire();
  if (HasUnfinishedPublication(lake)) FinishPublication(lake);
  return lock;
}

std::unique_ptr<storage::Lock> LockViews(const Lake& lake) {
  return ViewsLockFile(lake).Acquire(storage::LockWait::kWaitForSharers);
}

std::unique_ptr<storage::Lock> ShareViews(Lake& lake) {
  while (true) {
    auto lock = ViewsLockFile(lake).Acquire(storage::LockWait::kShare);
    if (!HasUnfinishedPublication(lake)) return lock;
    lock.reset();
    // The caller may hold the lock on names, so that is not taken here.
    FinishPublication(lake);
  }
}

std::unique_ptr<storage::Lock> LockDeployments(const Lake& lake) {
  return StateFolder(lake.root()).Child("deploy.lock").Acquire();
}

void FinishIntents(Lake& lake) {
  if (HasUnfinishedPublication(lake)) LockNames(lake).reset();
}

storage::Place FolderForNewTable(Lake& lake, const ObjectName& name) {
  RefuseLedger(name);
  RefuseTableAsSchema(lake, name.schema);
  RefuseTaskName(lake, name);
  storage::Place folder = TableFolder(lake.root(), name);
  RequireFreeFolder(folder);
  return folder;
}

void StorePlainView(Lake& lake, const ObjectName& name, const PlainView& view, bool replace) {
  RefuseLedger(name);
  RefuseTaskName(lake, name);
  RequireSchema(lake.root(), name.schema);
  const auto lock = LockNames(lake);
  const storage::Place file = PlainViewFile(lake.root(), name);
  const std::optional<std::string> before = file.Read();
  Catalog catalog(lake);
  if (const ObjectPtr existing = catalog.Find(name)) {
    if (!replace) ThrowExists(*existing, "Add OR REPLACE to change a view, or IF NOT EXISTS to leave it.");
    existing->RequireKind(ObjectKind::kPlainView);
  }
  RefuseCycle(catalog, name, view.definition.sources);
  if (!file.ReplaceIf(before, EncodePlainView(view)))
    throw Error(ErrorCode::kDeltaConflict, fmt::format("another writer changed {} meanwhile", name.Quoted()));
}

void RenameObject(Lake& lake, const ObjectName& from, const ObjectName& to) {
  RefuseLedger(from);
  RefuseLedger(to);
  RefuseTaskName(lake, to);
  RequireSchema(lake.root(), to.schema);
  const auto lock = LockNames(lake);
  Catalog catalog(lake);
  const ObjectPtr object = catalog.Get(from);
  RequireMovable(*object);
  if (const ObjectPtr existing = catalog.Find(to)) ThrowExists(*existing);
  if (object->kind != ObjectKind::kTable) RefuseCycle(catalog, to, object->RequireDefinition().sources);
  if (HasOwnFolder(*object)) {
    MoveToName(lake, *object, to);
    MoveFailure(lake, from, to);
  } else {
    MovePlainView(lake, *object, to);
  }
}

std::string TableIdOf(const Object& table) {
  return table.snapshot ? table.snapshot->metadata().id : delta::kUnreadableTable;
}

void RequireMovable(const Object& object) {
  if (!HasOwnFolder(object)) return;
  object.RequireChangeable();
  // On the local disk, a table that is itself a link is dropped or renamed by its link alone.
  RefuseLink(object.place.IsLink() ? object.place.Parent() : object.place);
}

bool DropObject(Lake& lake, const Object& object, DropMode mode) {
  RequireMovable(object);
  const auto lock = LockNames(lake);
  if (!HasOwnFolder(object)) return DropPlainView(lake, object);
  // A log that could not be fetched does not show which table this is, or for how long to keep it.
  if (!object.snapshot && object.fault && object.fault->code() == ErrorCode::kStorage) throw Error(*object.fault);
  ForgetFailure(lake, object.name);
  const bool keeps = mode == DropMode::kKeepForUndrop && !object.place.IsLink();
  const std::optional<storage::Place> folder = keeps ? FolderForDropped(lake, object) : std::nullopt;
  if (!folder) return PurgeTable(lake, object);
  try {
    return MoveToFolder(lake, object, *folder);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kStorage || !folder->IsLocal()) throw;
    throw Error({.code = error.code(),
                 .message = error.message(),
                 .hint = "DROP moves a table to Files/_mlv/dropped, which must be on the same file system. DROP with "
                         "PURGE deletes it where it is."});
  }
}

void UndropTable(Lake& lake, const Object& dropped) {
  const auto lock = LockNames(lake);
  Catalog catalog(lake);
  if (const ObjectPtr existing = catalog.Find(dropped.name))
    ThrowExists(*existing, "Rename it first, to make room for the dropped one.");
  if (dropped.definition) RefuseCycle(catalog, dropped.name, dropped.definition->sources);
  MoveToName(lake, dropped, dropped.name);
  DeleteIfNoFiles(dropped.place.Parent().Parent());
}

void CreateSchema(Lake& lake, const std::string& schema) {
  RefuseTableAsSchema(lake, schema);
  SchemaFolder(lake.root(), schema).CreateFolder();
}

void DropSchema(Lake& lake, const std::string& schema) {
  const storage::Place folder = SchemaFolder(lake.root(), schema);
  RefuseLink(folder);
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder) DeleteLeavings(folder.Child(entry.name));
  }
  DeleteIfNoFiles(folder);
  FailuresOfSchema(lake, schema).DeleteFolder();
  if (!folder.Exists()) return;
  for (const storage::Entry& entry : folder.List()) RefuseWorkInFolder(folder.Child(entry.name));
  throw Error({.code = ErrorCode::kSchemaNotEmpty,
               .message = fmt::format("{} holds files that belong to no table", folder.path()),
               .hint = "Move or delete them, then drop the schema again."});
}

}  // namespace mlv::lake
