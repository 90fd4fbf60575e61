#include "view/sensitivity.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/record.h"
#include "view/failures.h"
#include "view/rejects.h"
#include "write/failure_folders.h"

namespace mlv::view {
namespace {

bool WasSensitiveAtLastRefresh(const delta::SnapshotPtr& view) {
  const std::optional<lake::Record> record = view ? lake::ReadRecord(*view) : std::nullopt;
  return record && record->result.is_sensitive;
}

storage::Place RootAbove(const storage::Place& table) { return table.Parent().Parent().Parent(); }

/// Whether the object is a table that a shortcut leads to, or that a development lake borrows from its base.
bool IsOfOtherLake(const lake::Lake& lake, const lake::Object& object) {
  return object.snapshot && (object.shortcut || (lake.base() && RootAbove(object.place) == *lake.base()));
}

/// Looks upstream for a view that has the property. Where it cannot look, since people may be allowed to read a view
/// and not the lake behind it, it trusts what the view's last refresh found.
class SensitiveSearch {
 public:
  bool Finds(lake::Catalog& catalog, const lake::Object& object) {
    if (IsOfOtherLake(catalog.lake(), object)) return FindsInOwnLake(catalog.lake(), object.snapshot);
    return FindsInThisLake(catalog, object);
  }

  bool FindsInOwnLake(lake::Lake& reader, const delta::SnapshotPtr& table) {
    if (lake::IsMarkedSensitive(table->metadata().properties)) return true;
    if (!table->Property(lake::kFormatProperty)) return false;
    const storage::Place root = RootAbove(table->location());
    try {
      if (!lake::IsLake(root)) return WasSensitiveAtLastRefresh(table);
      lake::Lake& owner = reader.Neighbour(root);
      lake::Catalog& catalog = others_.try_emplace(&owner, owner).first->second;
      return FindsInThisLake(catalog, *lake::MakeObject(owner, lake::NameOfFolder(table->location()), table));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kStorage) throw;
      return WasSensitiveAtLastRefresh(table);
    }
  }

 private:
  bool FindsInThisLake(lake::Catalog& catalog, const lake::Object& object) {
    if (lake::IsMarkedSensitive(object.properties)) return true;
    if (!object.definition || !seen_.emplace(&catalog, object.name).second) return false;
    return std::ranges::any_of(object.definition->sources, [&](const lake::ObjectName& name) {
      const lake::ObjectPtr source = catalog.FindReadable(name);
      return source && !source->fault ? Finds(catalog, *source) : WasSensitiveAtLastRefresh(object.snapshot);
    });
  }

  std::set<std::pair<const lake::Catalog*, lake::ObjectName>> seen_;
  std::map<const lake::Lake*, lake::Catalog> others_;
};

}  // namespace

bool IsSensitive(lake::Catalog& catalog, const lake::Object& object) {
  return SensitiveSearch().Finds(catalog, object);
}

bool IsSensitive(lake::Lake& reader, const delta::SnapshotPtr& table) {
  return SensitiveSearch().FindsInOwnLake(reader, table);
}

bool AnyIsSensitive(lake::Catalog& catalog, std::span<const lake::ObjectName> names) {
  SensitiveSearch search;
  return std::ranges::any_of(names, [&](const lake::ObjectName& name) {
    const lake::ObjectPtr object = catalog.FindReadable(name);
    return object && search.Finds(catalog, *object);
  });
}

delta::Properties WithInheritedSensitivity(lake::Catalog& catalog, const lake::Object& object) {
  delta::Properties properties = object.properties;
  if (IsSensitive(catalog, object)) properties[lake::kSensitiveProperty] = "true";
  return properties;
}

void ForgetSensitiveRows(lake::Catalog& catalog) {
  for (const lake::ObjectPtr& view : catalog.List()) {
    if (view->kind != lake::ObjectKind::kMaterializedView || !view->definition) continue;
    const bool drops =
        std::ranges::count(view->definition->constraints, MismatchAction::kDrop, &lake::Constraint::action) > 0;
    if (drops && IsSensitive(catalog, *view)) FolderOfRejects(view->place).DeleteFolder();
  }
  for (const lake::ObjectName& view : write::ListFailures(catalog.lake())) {
    if (IsFailureSensitive(catalog, view)) write::ForgetFailure(catalog.lake(), view);
  }
}

}  // namespace mlv::view
