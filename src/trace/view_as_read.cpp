#include "trace/view_as_read.h"

#include <algorithm>

#include "base/error_code.h"
#include "delta/log.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/conform.h"
#include "refresh/verify.h"

namespace mlv::trace {

Located Located::In(lake::Catalog& catalog, const lake::ObjectPtr& object, const std::string& label) {
  lake::ObjectName name = object->name;
  if (!name.is_attached()) {
    name.lake = label;
    return {.lake = &catalog.lake(), .object = object, .name = name};
  }
  lake::Lake& lake = catalog.lakes().Open(name.lake);
  return {.lake = &lake, .object = lake::MakeObject(lake, name.WithoutLake(), object->RequireSnapshot()), .name = name};
}

Located Located::AtVersion(delta::Version version) const {
  const delta::SnapshotPtr snapshot = delta::Log(object->place, lake->database()).AtVersion(version);
  lake::Object earlier = *lake::MakeObject(*lake, object->name, snapshot);
  earlier.shortcut = object->shortcut;
  return {.lake = lake, .object = std::make_shared<const lake::Object>(std::move(earlier)), .name = name};
}

ViewAsRead::ViewAsRead(Located view, Sources sources)
    : view_(std::move(view)), catalog_(std::make_unique<lake::Catalog>(*view_.lake)) {
  const lake::Object& object = *view_.object;
  const lake::Definition& definition = object.RequireDefinition();
  if (definition.is_spark_only) throw Error(ErrorCode::kUnsupported, "only Spark can run its query");
  std::optional<lake::Record> record = lake::ReadRecord(*object.RequireSnapshot());
  if (!record) throw Error(ErrorCode::kSchemaMismatch, "the record of its refresh is no longer there");
  record_ = *std::move(record);
  if (sources == Sources::kAsRead) refresh::PinRecordedSources(*catalog_, record_);
  stored_inputs_ = view::StoredInputsOf(*catalog_, object, record_);
  view::StoredInputs without_past = stored_inputs_;
  without_past.ignores_history = definition.keeps_history();
  without_past.keeps_rows = false;
  bound_ = view::BindStoredView(*catalog_, object, without_past);
}

view::BoundView ViewAsRead::BindWithHistory() const {
  return view::BindStoredView(*catalog_, *view_.object, stored_inputs_);
}

std::optional<Located> ViewAsRead::FindSource(const plan::TablePtr& table) const {
  const auto source = std::ranges::find(bound_.sources, table, &lake::Object::rows);
  return source == bound_.sources.end() ? std::nullopt
                                        : std::optional(Located::In(*catalog_, *source, view_.name.lake));
}

Provenance FindProvenanceByName(const plan::PlanPtr& query, const plan::PlanPtr& rows, Finder& finder) {
  Schema columns = SharedColumns(rows, query);
  const auto find = [&] {
    if (columns.empty()) return Provenance();
    return FindProvenance(plan::ConformRows(query, columns, {}), plan::ConformRows(rows, columns, {}), finder);
  };
  Provenance found = find();
  // The second try ignores floating-point columns, since Spark or another release may have rounded a sum differently.
  if (found.is_found || std::erase_if(columns, [](const Field& field) { return field.type.IsFloating(); }) == 0)
    return found;
  return find();
}

}  // namespace mlv::trace
