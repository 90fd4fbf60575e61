#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "delta/snapshot.h"
#include "lake/definition.h"
#include "lake/fwd.h"
#include "lake/object_kind.h"
#include "plan/table.h"

namespace mlv::lake {

/// A table or view as it was at one moment.
struct Object {
  ObjectName name;
  ObjectKind kind = ObjectKind::kTable;
  /// The folder of a table or materialized view, the target folder of a shortcut, or the file of a plain view.
  storage::Place place;
  std::string comment;
  delta::Properties properties;

  /// Null for a plain view, and where the log cannot be read.
  delta::SnapshotPtr snapshot;
  plan::TablePtr rows;
  /// Empty for a table, and where the definition cannot be read.
  std::optional<Definition> definition;
  /// Why the log or the definition cannot be read. It is kept here so that one damaged object does not block the
  /// others.
  std::optional<Error> fault;
  /// The stored location, if the object is a shortcut.
  std::optional<std::string> shortcut;

  /// These two throw `fault` if it is the reason why the part is missing, and otherwise kWrongObjectType.
  const delta::SnapshotPtr& RequireSnapshot() const;
  const Definition& RequireDefinition() const;
  /// Throws kWrongObjectType.
  void RequireKind(ObjectKind expected) const;

  /// Throws kViewIsReadOnly for a shortcut, and for a table that Fabric manages as a view.
  void RequireChangeable() const;

  /// Returns the object's location if it is a shortcut or in an attached lake, and otherwise an empty string.
  std::string OutsideLocation() const { return name.is_attached() ? place.path() : shortcut.value_or(""); }
  /// Returns the name parts by which a query may qualify the object's columns.
  std::vector<std::string> Qualifier(const Lake& lake) const;
  /// Returns a text such as "table `dbo`.`sales`".
  std::string Describe() const;
  /// Names the object's kind for users, to whom shortcuts and streaming tables are kinds of their own.
  std::string_view NameOfKind() const;
};
using ObjectPtr = std::shared_ptr<const Object>;

/// Reads an object from storage. Returns null if the lake has nothing of that name.
ObjectPtr ReadObject(Lake& lake, const ObjectName& name);
/// Reads an object from the base of a development lake.
ObjectPtr ReadBorrowedObject(Lake& lake, const ObjectName& name);
/// Makes the object for a snapshot of a table or materialized view.
ObjectPtr MakeObject(const Lake& lake, const ObjectName& name, delta::SnapshotPtr snapshot);

/// Makes the object for a plain view from the content of its file.
ObjectPtr MakePlainView(const storage::Place& file, const ObjectName& name, std::string_view bytes);

/// Throws kTableExists.
[[noreturn]] void ThrowExists(const Object& object, std::string hint = {});

}  // namespace mlv::lake
