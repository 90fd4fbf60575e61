#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "delta/snapshot.h"
#include "lake/definition.h"
#include "lake/lake.h"
#include "lake/object_kind.h"
#include "plan/catalog.h"

namespace mlv::lake {

/// A table or view as it was at one moment.
struct Object {
  ObjectName name;
  ObjectKind kind = ObjectKind::kTable;
  /// Its folder, which for a shortcut is not ours, or a plain view's file.
  storage::Place place;
  std::string comment;
  delta::Properties properties;

  /// Null for a plain view, and where the log cannot be read.
  delta::SnapshotPtr snapshot;
  plan::TablePtr rows;
  /// Empty for a table, and where the definition cannot be read.
  std::optional<Definition> definition;
  /// Why the log or the definition cannot be read. One such object does not stand in the way of the others.
  std::optional<Error> fault;
  /// The stored location, if the object is a shortcut.
  std::optional<std::string> shortcut;

  /// These throw the fault, or kWrongObjectType.
  const delta::SnapshotPtr& RequireSnapshot() const;
  const Definition& RequireDefinition() const;
  /// Throws kWrongObjectType.
  void RequireKind(ObjectKind expected) const;

  /// Throws kViewIsReadOnly for a shortcut, and for a table that Fabric manages as a view.
  void RequireChangeable() const;

  /// Where it is, if it is a shortcut or in an attached lake; otherwise empty.
  std::string OutsideLocation() const { return name.is_attached() ? place.path() : shortcut.value_or(""); }
  /// The parts by which a query may qualify its columns.
  std::vector<std::string> Qualifier(const Lake& lake) const;
  /// "table `dbo`.`sales`".
  std::string Describe() const;
  /// Its kind as users know it, to whom shortcuts and streaming tables are kinds of their own.
  std::string_view NameOfKind() const;
};
using ObjectPtr = std::shared_ptr<const Object>;

/// Null if the lake has nothing of that name.
ObjectPtr ReadObject(Lake& lake, const ObjectName& name);
/// Reads an object from the base of a development lake.
ObjectPtr ReadBorrowedObject(Lake& lake, const ObjectName& name);
/// The table or materialized view that a snapshot shows.
ObjectPtr MakeObject(const Lake& lake, const ObjectName& name, delta::SnapshotPtr snapshot);

/// The plain view that the content of its file shows.
ObjectPtr MakePlainView(const storage::Place& file, const ObjectName& name, std::string_view bytes);

/// Throws kTableExists.
[[noreturn]] void ThrowExists(const Object& object, std::string hint = {});

}  // namespace mlv::lake
