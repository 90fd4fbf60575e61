#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lake/documents.h"
#include "lake/fwd.h"
#include "lake/object.h"

// Creates, renames and drops the named objects of a lake: tables, views and schemas.
namespace mlv::write {

/// Returns the folder for a table or materialized view that does not exist yet. Throws kLocationNotEmpty if the folder
/// holds other files.
storage::Place FolderForNewTable(lake::Lake& lake, const lake::ObjectName& name);

/// Creates a plain view, or with `replace` replaces one. Throws kTableExists or kCycle.
void StorePlainView(lake::Lake& lake, const lake::ObjectName& name, const lake::PlainView& view, bool replace);

/// Renames an object, and leaves its dependants as they are. Throws kTableExists, kSchemaNotFound or kCycle.
void RenameObject(lake::Lake& lake, const lake::ObjectName& from, const lake::ObjectName& to);

/// Returns the Delta table id, which tells a table or materialized view from any other that has had its name.
std::string TableIdOf(const lake::Object& table);

/// Throws kViewIsReadOnly for an object that Fabric manages, or that lies behind a link or a OneLake shortcut.
void RequireMovable(const lake::Object& object);

/// kSetAside keeps a table for at least kSetAsideMillis, however short its own retention time is.
enum class DropMode : uint8_t { kKeepForUndrop, kSetAside, kPurge };

/// Drops an object, and leaves its dependants as they are. Returns false if another command has dropped or renamed it
/// since it was read. Whatever has its name by then is not touched.
[[nodiscard]] bool DropObject(lake::Lake& lake, const lake::Object& object, DropMode mode);

/// Returns a table as it is kept since its drop, or null if it is not kept.
lake::ObjectPtr FindDropped(lake::Lake& lake, const lake::Object& table);

/// Restores a table from ListDropped under its name, and makes its schema if that is gone. Throws kTableExists or
/// kCycle.
void UndropTable(lake::Lake& lake, const lake::Object& dropped);

void CreateSchema(lake::Lake& lake, const std::string& schema);
/// Drops a schema that has no objects. Throws kSchemaNotEmpty if its folder holds other files.
void DropSchema(lake::Lake& lake, const std::string& schema);

}  // namespace mlv::write
