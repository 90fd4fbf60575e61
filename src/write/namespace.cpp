#include "write/namespace.h"

#include <fmt/format.h>

#include <tuple>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/drop.h"
#include "delta/move.h"
#include "engine/index/index_cache.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "lake/links.h"
#include "lake/task.h"
#include "write/dropped.h"
#include "write/failure_folders.h"
#include "write/intent_log.h"
#include "write/locks.h"
#include "write/new_folder.h"

namespace mlv::write {
namespace {

bool HasOwnFolder(const lake::Object& object) {
  return object.kind != lake::ObjectKind::kPlainView && !object.shortcut;
}

// Writes the intent of one step. Requires the lock on views. If that has been lost, another process may have written
// its own intent meanwhile, which is then finished first. Such a conflict must not reach the statement: it would run
// again, on whatever table has the name by then.
Intent WriteIntent(lake::Lake& lake, const PublicationStep& step) {
  while (true) {
    try {
      return Intent::Make(lake, {step});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaConflict) throw;
    }
    if (const std::optional<Intent> other = Intent::Read(lake)) other->CarryOut();
  }
}

// A move in a cloud takes many requests, so it is written down first, for the next writer to finish.
delta::MoveOutcome MoveInCloud(lake::Lake& lake, const lake::Object& table, const storage::Place& target) {
  const MoveStep step{
      .from = PathInLake(lake, table.place), .to = PathInLake(lake, target), .table_id = TableIdOf(table)};
  const auto views = LockViews(lake);
  const Intent intent = WriteIntent(lake, {table.name, step});
  try {
    const delta::MoveOutcome outcome = delta::MoveTable(delta::Log(table.place, lake.database()), target, step.table_id,
                                                        [&] { return intent.IsPending(); });
    intent.End();
    return outcome;
  } catch (const Error& error) {
    // A move that could not even begin, as for lack of rights, would fail for every later writer too.
    if (target.List().empty()) {
      intent.End();
      throw;
    }
    throw Error({.code = error.code(),
                 .message = error.message(),
                 .hint = "The next command that writes to the lake finishes this statement."});
  }
}

delta::MoveOutcome MoveOnDisk(lake::Lake& lake, const lake::Object& table, const storage::Place& target) {
  DeleteLeftovers(target);
  return delta::MoveTable(delta::Log(table.place, lake.database()), target, TableIdOf(table), [] { return true; });
}

// Requires the lock on names. Returns false if the table is no longer in its folder.
bool MoveToFolder(lake::Lake& lake, const lake::Object& table, const storage::Place& target) {
  const delta::MoveOutcome outcome =
      target.IsLocal() ? MoveOnDisk(lake, table, target) : MoveInCloud(lake, table, target);
  if (outcome != delta::MoveOutcome::kInTheWay) return outcome == delta::MoveOutcome::kMoved;
  RefuseWorkInFolder(target);
  throw Error(ErrorCode::kTableExists, fmt::format("the folder {} is in the way", target.path()));
}

[[noreturn]] void ThrowChangedMeanwhile(const lake::Object& object) {
  throw Error(ErrorCode::kTableNotFound, object.Describe() + " was moved or dropped by another command meanwhile");
}

void MoveToName(lake::Lake& lake, const lake::Object& table, const lake::ObjectName& name) {
  lake::RefuseLink(lake::TableFolder(lake.root(), name));
  if (!MoveToFolder(lake, table, FolderForNewTable(lake, name))) ThrowChangedMeanwhile(table);
}

// In a cloud both writes are conditional, so neither can touch a view that was created later.
void MovePlainView(const lake::Lake& lake, const lake::Object& view, const lake::ObjectName& to) {
  const storage::Place old_file = lake::PlainViewFile(lake.root(), view.name);
  const storage::Place new_file = lake::PlainViewFile(lake.root(), to);
  const std::optional<std::string> content = old_file.Read();
  if (!content) ThrowChangedMeanwhile(view);
  if (!(old_file.IsLocal() ? old_file.RenameTo(new_file) : new_file.ReplaceIf(std::nullopt, content)))
    throw Error(ErrorCode::kTableExists, to.Quoted() + " already exists");
  std::ignore = old_file.ReplaceIf(content, std::nullopt);
}

bool DropPlainView(lake::Lake& lake, const lake::Object& view) {
  const storage::Place file = lake::PlainViewFile(lake.root(), view.name);
  const std::optional<std::string> content = file.Read();
  if (!content) return false;
  const lake::ObjectPtr now = lake::ReadObject(lake, view.name);
  const auto query_of = [](const lake::Object& object) { return object.definition ? object.definition->query : ""; };
  if (!now || now->shortcut != view.shortcut || query_of(*now) != query_of(view)) return false;
  return file.ReplaceIf(content, std::nullopt);
}

bool PurgeTable(lake::Lake& lake, const lake::Object& table) {
  const auto views = LockViews(lake);
  const Intent intent = WriteIntent(lake, {table.name, ClearStep{PathInLake(lake, table.place)}});
  const bool has_dropped = delta::DropTable(delta::Log(table.place, lake.database()), TableIdOf(table));
  intent.End();
  return has_dropped;
}

void RefuseTableAsSchema(const lake::Lake& lake, const std::string& schema) {
  const storage::Place folder = lake::SchemaFolder(lake.root(), schema);
  if (!lake::HasLog(folder)) return;
  throw Error(ErrorCode::kInvalidName,
              fmt::format("{} cannot be a schema, because {} is a table", Quote(schema), folder.path()));
}

}  // namespace

storage::Place FolderForNewTable(lake::Lake& lake, const lake::ObjectName& name) {
  lake::RefuseLedger(name);
  RefuseTableAsSchema(lake, name.schema);
  lake::RefuseTaskName(lake, name);
  storage::Place folder = lake::TableFolder(lake.root(), name);
  RequireFreeFolder(folder);
  return folder;
}

void StorePlainView(lake::Lake& lake, const lake::ObjectName& name, const lake::PlainView& view, bool replace) {
  lake::RefuseLedger(name);
  lake::RefuseTaskName(lake, name);
  lake::RequireSchema(lake.root(), name.schema);
  const auto lock = LockNames(lake);
  const storage::Place file = lake::PlainViewFile(lake.root(), name);
  const std::optional<std::string> before = file.Read();
  lake::Catalog catalog(lake);
  if (const lake::ObjectPtr existing = catalog.Find(name)) {
    if (!replace) lake::ThrowExists(*existing, "Add OR REPLACE to change a view, or IF NOT EXISTS to leave it.");
    existing->RequireKind(lake::ObjectKind::kPlainView);
  }
  lake::RefuseCycle(catalog, name, view.definition.sources);
  if (!file.ReplaceIf(before, lake::EncodePlainView(view)))
    throw Error(ErrorCode::kDeltaConflict, fmt::format("another writer changed {} meanwhile", name.Quoted()));
}

void RenameObject(lake::Lake& lake, const lake::ObjectName& from, const lake::ObjectName& to) {
  lake::RefuseLedger(from);
  lake::RefuseLedger(to);
  lake::RefuseTaskName(lake, to);
  lake::RequireSchema(lake.root(), to.schema);
  const auto lock = LockNames(lake);
  lake::Catalog catalog(lake);
  const lake::ObjectPtr object = catalog.Get(from);
  RequireMovable(*object);
  // Indexes are found by the table's place, so a later DROP would not reach these.
  if (object->snapshot) engine::IndexCache(lake.database(), object->place).Clear();
  if (const lake::ObjectPtr existing = catalog.Find(to)) lake::ThrowExists(*existing);
  if (object->kind != lake::ObjectKind::kTable) lake::RefuseCycle(catalog, to, object->RequireDefinition().sources);
  if (HasOwnFolder(*object)) {
    MoveToName(lake, *object, to);
    MoveFailure(lake, from, to);
  } else {
    MovePlainView(lake, *object, to);
  }
}

std::string TableIdOf(const lake::Object& table) {
  return table.snapshot ? table.snapshot->metadata().id : delta::kUnreadableTable;
}

void RequireMovable(const lake::Object& object) {
  if (!HasOwnFolder(object)) return;
  object.RequireChangeable();
  // On the local disk, a table that is itself a link is dropped or renamed by its link alone.
  lake::RefuseLink(object.place.IsLink() ? object.place.Parent() : object.place);
}

bool DropObject(lake::Lake& lake, const lake::Object& object, DropMode mode) {
  if (object.snapshot) engine::IndexCache(lake.database(), object.place).Clear();
  RequireMovable(object);
  const auto lock = LockNames(lake);
  if (!HasOwnFolder(object)) return DropPlainView(lake, object);
  // A log that could not be fetched does not show which table this is, or for how long to keep it.
  if (!object.snapshot && object.fault && object.fault->code() == ErrorCode::kStorage) throw Error(*object.fault);
  ForgetFailure(lake, object.name);
  const bool keeps = mode != DropMode::kPurge && !object.place.IsLink();
  const int64_t least_millis = mode == DropMode::kSetAside ? kSetAsideMillis : 0;
  const std::optional<storage::Place> folder = keeps ? FolderForDropped(lake, object, least_millis) : std::nullopt;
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

lake::ObjectPtr FindDropped(lake::Lake& lake, const lake::Object& table) {
  for (const DroppedTable& dropped : ListDropped(lake)) {
    if (TableIdOf(*dropped.object) == TableIdOf(table)) return dropped.object;
  }
  return nullptr;
}

void UndropTable(lake::Lake& lake, const lake::Object& dropped) {
  const auto lock = LockNames(lake);
  lake::Catalog catalog(lake);
  if (const lake::ObjectPtr existing = catalog.Find(dropped.name))
    lake::ThrowExists(*existing, "Rename it first, to make room for the dropped one.");
  if (dropped.definition) lake::RefuseCycle(catalog, dropped.name, dropped.definition->sources);
  MoveToName(lake, dropped, dropped.name);
  lake::DeleteIfNoFiles(dropped.place.Parent().Parent());
}

void CreateSchema(lake::Lake& lake, const std::string& schema) {
  RefuseTableAsSchema(lake, schema);
  lake::SchemaFolder(lake.root(), schema).CreateFolder();
}

void DropSchema(lake::Lake& lake, const std::string& schema) {
  const storage::Place folder = lake::SchemaFolder(lake.root(), schema);
  lake::RefuseLink(folder);
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder) DeleteLeftovers(folder.Child(entry.name));
  }
  lake::DeleteIfNoFiles(folder);
  FailuresOfSchema(lake, schema).DeleteFolder();
  if (!folder.Exists()) return;
  for (const storage::Entry& entry : folder.List()) RefuseWorkInFolder(folder.Child(entry.name));
  throw Error({.code = ErrorCode::kSchemaNotEmpty,
               .message = fmt::format("{} holds files that belong to no table", folder.path()),
               .hint = "Move or delete them, then drop the schema again."});
}

}  // namespace mlv::write
