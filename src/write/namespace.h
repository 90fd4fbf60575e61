#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/object.h"

// Changes to which names a lake has, and to what they stand for.
namespace mlv::write {

/// The folder for a table or materialized view that does not exist yet. Throws kLocationNotEmpty if it holds other
/// files.
storage::Place FolderForNewTable(lake::Lake& lake, const lake::ObjectName& name);

/// Creates a plain view, or with `replace` replaces one. Throws kTableExists or kCycle.
void StorePlainView(lake::Lake& lake, const lake::ObjectName& name, const lake::PlainView& view, bool replace);

/// Dependants are left as they are. Throws kTableExists, kSchemaNotFound or kCycle.
void RenameObject(lake::Lake& lake, const lake::ObjectName& from, const lake::ObjectName& to);

/// What tells a table or materialized view from any other that has had its name.
std::string TableIdOf(const lake::Object& table);

/// Throws kViewIsReadOnly for what Fabric manages, and for what lies behind a link or a OneLake shortcut.
void RequireMovable(const lake::Object& object);

enum class DropMode : uint8_t { kKeepForUndrop, kPurge };

/// Dependants are left as they are. False if another command has dropped or renamed the object since it was read.
/// Whatever has its name by then stays.
[[nodiscard]] bool DropObject(lake::Lake& lake, const lake::Object& object, DropMode mode);

/// Gives one of ListDropped its name again, and makes its schema if that is gone. Throws kTableExists or kCycle.
void UndropTable(lake::Lake& lake, const lake::Object& dropped);

void CreateSchema(lake::Lake& lake, const std::string& schema);
/// For a schema with no objects. Throws kSchemaNotEmpty if its folder holds other files.
void DropSchema(lake::Lake& lake, const std::string& schema);

}  // namespace mlv::write
