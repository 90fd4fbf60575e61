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
#include "lake/lake.h"
#include "lake/object.h"
#include "lake/row_differences.h"
#include "plan/catalog.h"

namespace mlv::lake {

class DirectReads;

/// The lake at one moment: each table stays at the version at which it was first seen. Make one for each statement or
/// run. Safe to share between threads.
class Catalog : public plan::Catalog {
 public:
  explicit Catalog(Lake& lake);
  ~Catalog() override;

  Lake& lake() const { return *lake_; }
  AttachedLakes& lakes() { return lakes_; }
  /// The catalog of the lake with this label, in which names mean what they do there. All such catalogs see the same
  /// versions. Throws as AttachedLakes::Open.
  Catalog& Of(const std::string& label);

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  /// Reads the files where they lie. A materialized view reads its own copy of them instead.
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override;
  /// The object that a query means by a name.
  ObjectName NameOf(const plan::TableRequest& request);

  /// Null if there is nothing of that name.
  ObjectPtr Find(const ObjectName& name);
  /// Throws kTableNotFound, with the closest names.
  ObjectPtr Get(const ObjectName& name);
  /// Only these two also look in attached lakes, and in the base of a development lake. What they give must not be
  /// written to. Any name in a lake that cannot be reached gives a table with that fault.
  virtual ObjectPtr FindReadable(const ObjectName& name);
  ObjectPtr GetReadable(const ObjectName& name);
  /// Throws if a view reads from a lake that is no longer attached, since its names might then mean other tables.
  void RequireAttachments(const Definition& view);
  /// A materialized view. Throws kViewNotFound or kWrongObjectType.
  ObjectPtr GetView(const ObjectName& name);
  ObjectPtr GetReadableView(const ObjectName& name);
  /// A schema's objects, or the whole lake's, by name.
  std::vector<ObjectPtr> List(const std::string& schema);
  virtual std::vector<ObjectPtr> List();

  /// Reads what happened to a table between an earlier version and the object's. Views that read the same change share
  /// the result, which lives as long as the catalog.
  const delta::ChangeResult& ChangeSince(const Object& table, const std::string& table_id, delta::Version version);

  /// The rows that differ in such changes, which views share likewise.
  RowDifferences& row_differences() { return row_differences_; }

  /// Moves one object on, to a version that this statement or run has committed or accepted.
  void Advance(ObjectPtr object);
  /// Passes over an object that this statement or run is to remove.
  void Hide(const ObjectName& name);
  /// The next look at the object reads it anew.
  void Forget(const ObjectName& name);

 protected:
  /// The first look at a name.
  virtual ObjectPtr Read(const ObjectName& name) { return ReadObject(*lake_, name); }

 private:
  /// An object of another lake, and the same under our names.
  struct Translated {
    ObjectPtr original;
    ObjectPtr object;
  };

  ObjectPtr FindAttached(const ObjectName& name);
  ObjectPtr Translate(const Object& original, const ObjectName& name);

  Lake* lake_;
  AttachedLakes lakes_;
  /// The catalog that owns those of other lakes.
  Catalog* first_ = this;
  std::mutex mutex_;
  std::map<ObjectName, ObjectPtr> objects_;
  std::map<ObjectName, ObjectPtr> borrowed_;
  std::map<ObjectName, Translated> attached_;
  std::map<std::tuple<delta::SnapshotPtr, std::string, delta::Version>, delta::ChangeResult> changes_;
  RowDifferences row_differences_;
  std::unique_ptr<DirectReads> direct_reads_;
  std::map<const Lake*, std::unique_ptr<Catalog>> others_;
};

/// Resolves to that object, whichever lake it is in.
plan::TableRequest RequestFor(const ObjectName& name);

/// Throws `code`, saying that the lake has no `noun` of this name, with the closest names.
[[noreturn]] void ThrowNotFound(const Lake& lake, const ObjectName& name, ErrorCode code = ErrorCode::kTableNotFound,
                                std::string_view noun = "table or view");

}  // namespace mlv::lake
