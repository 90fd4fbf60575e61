#include "lake/sensitivity.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "lake/failures.h"
#include "lake/layout.h"
#include "lake/record.h"
#include "lake/rejects.h"

namespace mlv::lake {
namespace {

bool WasSensitiveAtLastRefresh(const delta::SnapshotPtr& view) {
  const std::optional<Record> record = view ? ReadRecord(*view) : std::nullopt;
  return record && record->result.is_sensitive;
}

storage::Place RootAbove(const storage::Place& table) { return table.Parent().Parent().Parent(); }

/// Whether it is a table that a shortcut leads to, or that a development lake borrows.
bool IsOfOtherLake(const Lake& lake, const Object& object) {
  return object.snapshot && (object.shortcut || (lake.base() && RootAbove(object.place) == *lake.base()));
}

/// Looks upstream for a view that has the property. Where it cannot look, since people may be allowed to read a view
/// and not the lake behind it, it trusts what the view's last refresh found.
class SensitiveSearch {
 public:
  bool Finds(Catalog& catalog, const Object& object) {
    if (IsOfOtherLake(catalog.lake(), object)) return FindsInOwnLake(catalog.lake(), object.snapshot);
    return FindsInThisLake(catalog, object);
  }

  bool FindsInOwnLake(Lake& reader, const delta::SnapshotPtr& table) {
    if (IsSensitive(table->metadata().properties)) return true;
    if (!table->Property(kFormatProperty)) return false;
    const storage::Place root = RootAbove(table->location());
    try {
      if (!IsLake(root)) return WasSensitiveAtLastRefresh(table);
      Lake& owner = reader.Neighbour(root);
      Catalog& catalog = others_.try_emplace(&owner, owner).first->second;
      return FindsInThisLake(catalog, *MakeObject(owner, NameOfFolder(table->location()), table));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kStorage) throw;
      return WasSensitiveAtLastRefresh(table);
    }
  }

 private:
  bool FindsInThisLake(Catalog& catalog, const Object& object) {
    if (IsSensitive(object.properties)) return true;
    if (!object.definition || !seen_.emplace(&catalog, object.name).second) return false;
    return std::ranges::any_of(object.definition->sources, [&](const ObjectName& name) {
      const ObjectPtr source = catalog.FindReadable(name);
      return source && !source->fault ? Finds(catalog, *source) : WasSensitiveAtLastRefresh(object.snapshot);
    });
  }

  std::set<std::pair<const Catalog*, ObjectName>> seen_;
  std::map<const Lake*, Catalog> others_;
};

}  // namespace

bool IsSensitive(Catalog& catalog, const Object& object) { return SensitiveSearch().Finds(catalog, object); }

bool IsSensitive(Lake& reader, const delta::SnapshotPtr& table) {
  return SensitiveSearch().FindsInOwnLake(reader, table);
}

bool AnyIsSensitive(Catalog& catalog, std::span<const ObjectName> names) {
  SensitiveSearch search;
  return std::ranges::any_of(names, [&](const ObjectName& name) {
    const ObjectPtr object = catalog.FindReadable(name);
    return object && search.Finds(catalog, *object);
  });
}

delta::Properties WithInheritedSensitivity(Catalog& catalog, const Object& object) {
  delta::Properties properties = object.properties;
  if (IsSensitive(catalog, object)) properties[kSensitiveProperty] = "true";
  return properties;
}

Error WithholdValues(const Error& error) {
  const std::string message = error.MessageWithoutValues();
  if (message == error.message()) return error;
  // The hint may quote values too.
  ErrorDetails details = error.details();
  details.message = details.without_values = message;
  details.hint =
      fmt::format("The rest is withheld, since it may show a value of a view that has {}.", kSensitiveProperty);
  return Error(std::move(details));
}

void ForgetSensitiveRows(Catalog& catalog) {
  for (const ObjectPtr& view : catalog.List()) {
    if (view->kind != ObjectKind::kMaterializedView || !view->definition) continue;
    const bool drops =
        std::ranges::count(view->definition->constraints, MismatchAction::kDrop, &Constraint::action) > 0;
    if (drops && IsSensitive(catalog, *view)) FolderOfRejects(view->place).DeleteFolder();
  }
  for (const ObjectName& view : ListFailures(catalog.lake())) {
    if (IsFailureSensitive(catalog, view)) ForgetFailure(catalog.lake(), view);
  }
}

}  // namespace mlv::lake
