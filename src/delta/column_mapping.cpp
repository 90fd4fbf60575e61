#include "delta/column_mapping.h"

#include <algorithm>
#include <string>

#include "base/uuid.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "delta/json_writer.h"
#include "delta/properties.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

constexpr const char* kMaxColumnIdProperty = "delta.columnMapping.maxColumnId";

int64_t MaxColumnId(const Metadata& metadata) {
  return ParseInteger(PropertyText(metadata.properties, kMaxColumnIdProperty)).value_or(0);
}

int64_t HighestFieldId(const Schema& fields) {
  int64_t highest = 0;
  for (const Field& field : fields) {
    highest = std::max({highest, FindFieldId(field).value_or(0), HighestFieldId(field.type.fields())});
  }
  return highest;
}

// `old` is the field's predecessor, or null. If mapping is just being turned on, `old` has no annotations, and the
// existing files use its logical name.
void MapField(Field& field, const Field* old, bool is_named, int64_t& last_id) {
  if (is_named) {
    std::string name = "col-" + NewUuid();
    std::optional<int64_t> id;
    if (old != nullptr) {
      id = FindFieldId(*old);
      name = id ? PhysicalName(*old) : old->name;
    }
    SetAnnotation(field, kColumnIdKey, std::to_string(id ? *id : ++last_id));
    SetAnnotation(field, kPhysicalNameKey, JsonText(name));
  }
  if (!field.type.IsNested()) return;
  Schema children = field.type.fields();
  for (size_t i = 0; i < children.size(); ++i) {
    MapField(children[i], old == nullptr ? nullptr : &old->type.fields()[i], field.type.Is(TypeId::kStruct), last_id);
  }
  field.type = field.type.WithFields(std::move(children));
}

void UnmapFields(Schema& fields) {
  for (Field& field : fields) {
    RemoveAnnotation(field, kColumnIdKey);
    RemoveAnnotation(field, kPhysicalNameKey);
    if (!field.type.IsNested()) continue;
    Schema children = field.type.fields();
    UnmapFields(children);
    field.type = field.type.WithFields(std::move(children));
  }
}

void MapFieldsWithoutIds(Schema& fields, bool are_named, int64_t& last_id) {
  for (Field& field : fields) {
    if (are_named && !FindFieldId(field)) {
      MapField(field, nullptr, true, last_id);
    } else if (Schema children = field.type.fields(); field.type.IsNested()) {
      MapFieldsWithoutIds(children, field.type.Is(TypeId::kStruct), last_id);
      field.type = field.type.WithFields(std::move(children));
    }
  }
}

}  // namespace

void MapNewFields(Metadata& metadata) {
  if (ColumnMappingOf(metadata) == ColumnMapping::kNone) return;
  int64_t last_id = std::max(MaxColumnId(metadata), HighestFieldId(metadata.schema));
  MapFieldsWithoutIds(metadata.schema, true, last_id);
  metadata.properties[kMaxColumnIdProperty] = std::to_string(last_id);
}

void AssignColumnMapping(Metadata& metadata, const Metadata* previous) {
  Metadata before = previous == nullptr ? Metadata() : *previous;
  const bool was_mapped = ColumnMappingOf(before) != ColumnMapping::kNone;
  if (ColumnMappingOf(metadata) == ColumnMapping::kNone) {
    if (was_mapped) UnmapFields(metadata.schema);
    return;
  }
  int64_t last_id = std::max(MaxColumnId(before), HighestFieldId(before.schema));
  // The files of a table without mapping have the logical names, whatever annotations its fields carry.
  if (!was_mapped) UnmapFields(before.schema);
  for (Field& column : metadata.schema) {
    const auto index = FindField(before.schema, column.name);
    const bool carries_on = index && before.schema[*index].type == column.type;
    MapField(column, carries_on ? &before.schema[*index] : nullptr, true, last_id);
  }
  metadata.properties[kMaxColumnIdProperty] = std::to_string(last_id);
}

void KeepColumnIdsUsed(Metadata& metadata, const Metadata& previous) {
  if (MaxColumnId(previous) > MaxColumnId(metadata)) {
    metadata.properties[kMaxColumnIdProperty] = std::to_string(MaxColumnId(previous));
  }
}

}  // namespace mlv::delta
