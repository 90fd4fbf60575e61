#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/object.h"

// Changes to which names a lake has, and to what they stand for.
namespace mlv::lake {

/// Keeps other writers from defining, renaming or dropping a view, so that two cannot close a cycle between them. Hold
/// it only to check and commit, never while computing rows.
[[nodiscard]] std::unique_ptr<storage::Lock> LockNames(Lake& lake);

/// Keeps out all commits to views. Take it after the lock on names.
[[nodiscard]] std::unique_ptr<storage::Lock> LockViews(const Lake& lake);
/// Held during a commit to a view or its VACUUM, so that it does not fall in the middle of a Publication.
[[nodiscard]] std::unique_ptr<storage::Lock> ShareViews(Lake& lake);

/// Held for the whole of an apply or a rollback, and taken before all other locks.
[[nodiscard]] std::unique_ptr<storage::Lock> LockDeployments(const Lake& lake);

/// Finishes a rename, a drop or a publication whose process died. Every writer calls this first.
void FinishIntents(Lake& lake);

/// The folder for a table or materialized view that does not exist yet. Throws kLocationNotEmpty if it holds other
/// files.
storage::Place FolderForNewTable(Lake& lake, const ObjectName& name);

/// Creates a plain view, or with `replace` replaces one. Throws kTableExists or kCycle.
void StorePlainView(Lake& lake, const ObjectName& name, const PlainView& view, bool replace);

/// Dependants are left as they are. Throws kTableExists, kSchemaNotFound or kCycle.
void RenameObject(Lake& lake, const ObjectName& from, const ObjectName& to);

/// What tells a table or materialized view from any other that has had its name.
std::string TableIdOf(const Object& table);

/// Throws kViewIsReadOnly for what Fabric manages, and for what lies behind a link or a OneLake shortcut.
void RequireMovable(const Object& object);

enum class DropMode : uint8_t { kKeepForUndrop, kPurge };

/// Dependants are left as they are. False if another command has dropped or renamed the object since it was read.
/// Whatever has its name by then stays.
[[nodiscard]] bool DropObject(Lake& lake, const Object& object, DropMode mode);

/// Gives one of ListDropped its name again, and makes its schema if that is gone. Throws kTableExists or kCycle.
void UndropTable(Lake& lake, const Object& dropped);

void CreateSchema(Lake& lake, const std::string& schema);
/// For a schema with no objects. Throws kSchemaNotEmpty if its folder holds other files.
void DropSchema(Lake& lake, const std::string& schema);

}  // namespace mlv::lake
