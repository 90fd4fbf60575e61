#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "delta/changes.h"
#include "lake/attached_lakes.h"
#include "lake/fwd.h"
#include "lake/object.h"
#include "lake/row_differences.h"
#include "plan/catalog.h"
#include "plan/expression.h"

namespace mlv::lake {

class AttachedLakes;
class DirectReads;
class RowDifferences;

/// The lake at one moment: each table stays at the version at which it was first seen. Make one for each statement or
/// run. Safe to share between threads.
class Catalog : public plan::Catalog {
 public:
  explicit Catalog(Lake& lake);
  ~Catalog() override;

  Lake& lake() const { return *lake_; }
  AttachedLakes& lakes() { return *lakes_; }
  /// Returns the catalog of the attached lake with this label, which resolves names as that lake does. All catalogs
  /// that are reached this way see the same versions. Throws as AttachedLakes::Open does.
  Catalog& Of(const std::string& label);

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  /// Plans a direct read of the files. A materialized view reads its ingested rows instead.
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override;
  /// Resolves the name that a query has written.
  ObjectName NameOf(const plan::TableRequest& request);

  /// Returns null if this lake has no object of that name.
  ObjectPtr Find(const ObjectName& name);
  /// Throws kTableNotFound, with the closest names.
  ObjectPtr Get(const ObjectName& name);
  /// Like Find and Get, but these two also look in attached lakes, and in the base of a development lake. The result
  /// must not be written to. For a lake that cannot be reached, any name gives a table whose `fault` says so.
  virtual ObjectPtr FindReadable(const ObjectName& name);
  ObjectPtr GetReadable(const ObjectName& name);
  /// Throws if a view reads from a lake that is no longer attached, since its names might then mean other tables.
  void RequireAttachments(const Definition& view);
  /// Returns the materialized view of this name. Throws kViewNotFound or kWrongObjectType.
  ObjectPtr GetView(const ObjectName& name);
  ObjectPtr GetReadableView(const ObjectName& name);
  /// Lists the objects of one schema, or of the whole lake, sorted by name.
  std::vector<ObjectPtr> List(const std::string& schema);
  virtual std::vector<ObjectPtr> List();

  /// Reads what happened to a table between an earlier version and the object's. Views that read the same change share
  /// the result, which lives as long as the catalog.
  const delta::ChangeResult& ChangeSince(const Object& table, const std::string& table_id, delta::Version version);

  /// The cache of the rows that really differ in those changes, which views share too.
  RowDifferences& row_differences() { return *row_differences_; }

  /// Pins an object at a newer version, which this statement or run has committed or accepted.
  void Advance(ObjectPtr object);
  /// Makes the catalog report an object as missing, because this statement or run is about to remove it.
  void Hide(const ObjectName& name);
  /// Drops an object's pin, so that the next lookup reads it anew.
  void Forget(const ObjectName& name);

 protected:
  /// Reads an object from storage, the first time that its name is looked up.
  virtual ObjectPtr Read(const ObjectName& name) { return ReadObject(*lake_, name); }

 private:
  /// An object of an attached lake, and its copy with this lake's names.
  struct Translated {
    ObjectPtr original;
    ObjectPtr object;
  };

  ObjectPtr FindAttached(const ObjectName& name);
  ObjectPtr Translate(const Object& original, const ObjectName& name);

  Lake* lake_;
  std::unique_ptr<AttachedLakes> lakes_;
  /// The catalog from which this one was reached, or else this one. It owns the catalogs of all other lakes.
  Catalog* first_ = this;
  std::mutex mutex_;
  std::map<ObjectName, ObjectPtr> objects_;
  std::map<ObjectName, ObjectPtr> borrowed_;
  std::map<ObjectName, Translated> attached_;
  std::map<std::tuple<delta::SnapshotPtr, std::string, delta::Version>, delta::ChangeResult> changes_;
  std::unique_ptr<RowDifferences> row_differences_;
  std::unique_ptr<DirectReads> direct_reads_;
  std::map<const Lake*, std::unique_ptr<Catalog>> others_;
};

/// Makes a request that resolves to exactly this object, whichever lake it is in.
plan::TableRequest RequestFor(const ObjectName& name);

/// Throws `code`, saying that the lake has no `noun` of this name, with the closest names.
[[noreturn]] void ThrowNotFound(const Lake& lake, const ObjectName& name, ErrorCode code, std::string_view noun);
[[noreturn]] void ThrowNotFound(const Lake& lake, const ObjectName& name);

}  // namespace mlv::lake
