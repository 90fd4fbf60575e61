#include "delta/schema_rules.h"

#include <fmt/format.h>

#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/schema_json.h"
#include "delta/text_annotations.h"

namespace mlv::delta {
namespace {

void CheckPlainNames(const Field& field) {
  if (field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = fmt::format("Delta does not allow the column name {}", Quote(field.name)),
                 .hint = "Give the column a name, with AS in a query, that has no space, tab, line break or any of "
                         ",;{}()=. Or add TBLPROPERTIES ('delta.columnMapping.mode' = 'name')."});
  }
  for (const Field& child : field.type.fields()) CheckPlainNames(child);
}

void CheckFieldNames(const Schema& fields) {
  std::set<std::string> seen;
  for (const Field& field : fields) {
    if (field.name.empty()) throw Error(ErrorCode::kInvalidName, "a column's name cannot be empty");
    if (!seen.insert(ToLower(field.name)).second) {
      throw Error({.code = ErrorCode::kDuplicateColumn,
                   .message = fmt::format("two columns are named {}", Quote(field.name)),
                   .hint = "Rename one of them with AS. Letter case does not tell columns apart."});
    }
  }
}

// Returns the hint for a type that cannot be stored, or "" for one that can.
std::string_view StorageAdvice(const DataType& type) {
  if (type.Is(TypeId::kNull)) return "Give the NULL a type, as in CAST(NULL AS STRING).";
  if (type.IsInterval()) return "Cast the interval to BIGINT or STRING. For the days between two dates, use datediff.";
  if (type.Is(TypeId::kCalendarInterval)) return "Cast the interval to STRING.";
  if (type.Is(TypeId::kStruct) && type.fields().empty()) return "A struct needs at least one field.";
  return "";
}

void CheckColumnType(const Field& column, const DataType& type) {
  if (const std::string_view advice = StorageAdvice(type); !advice.empty()) {
    throw Error({.code = ErrorCode::kUnsupportedType,
                 .message = fmt::format("the column {} has the type {}, which cannot be stored in a table",
                                        Quote(column.name), column.type.ToSql()),
                 .hint = std::string(advice)});
  }
  if (type.Is(TypeId::kStruct)) CheckFieldNames(type.fields());
  for (const Field& field : type.fields()) CheckColumnType(column, field.type);
}

void CheckPartitionColumns(const Metadata& metadata) {
  std::set<size_t> seen;
  for (const size_t index : PartitionIndexes(metadata)) {
    const Field& column = metadata.schema[index];
    if (!seen.insert(index).second) {
      throw Error(ErrorCode::kDuplicateColumn, fmt::format("the table is partitioned by {} twice", Quote(column.name)));
    }
    if (column.type.IsNested() || column.type.IsEncoded()) {
      throw Error(ErrorCode::kUnsupportedType, fmt::format("cannot partition by {}, which has the type {}",
                                                           Quote(column.name), column.type.ToSql()));
    }
  }
  if (seen.size() == metadata.schema.size()) {
    throw Error(ErrorCode::kInvalidQuery, "a table needs at least one column that is not a partition column");
  }
}

void AdoptField(Field& field) {
  field.metadata = WithoutDeltaAnnotations(field);
  if (!field.type.IsNested()) return;
  Schema children = field.type.fields();
  for (Field& child : children) {
    child.nullable = true;
    AdoptField(child);
  }
  if (field.type.Is(TypeId::kMap)) children.front().nullable = false;
  field.type = field.type.WithFields(std::move(children));
}

}  // namespace

void CheckStorable(const Metadata& metadata) {
  CheckFieldNames(metadata.schema);
  for (const Field& column : metadata.schema) CheckColumnType(column, column.type);
  CheckPartitionColumns(metadata);
}

void CheckColumnNames(const Metadata& metadata, const Schema& previous) {
  if (ColumnMappingOf(metadata) != ColumnMapping::kNone) return;
  for (const Field& column : metadata.schema) {
    const auto index = FindField(previous, column.name);
    if (!index || previous[*index].type != column.type) CheckPlainNames(column);
  }
}

Schema AdoptColumns(Schema columns, const Schema& previous) {
  for (Field& column : columns) {
    AnnotateLengths(column);
    const auto index = FindField(previous, column.name);
    if (!index || SchemaToJson({previous[*index]}) != SchemaToJson({column})) AdoptField(column);
  }
  return columns;
}

bool KeepsFilesValid(const Metadata& before, const Metadata& after) {
  // Files without field ids can be read by name, and so can only be mapped by name.
  const ColumnMapping old_mapping = ColumnMappingOf(before);
  const ColumnMapping mapping = ColumnMappingOf(after);
  if (mapping != old_mapping && (old_mapping != ColumnMapping::kNone || mapping != ColumnMapping::kName)) return false;
  size_t kept = 0;
  for (const Field& column : after.schema) {
    const auto index = FindField(before.schema, column.name);
    const bool had_nulls = !index || before.schema[*index].nullable;
    if ((had_nulls && !column.nullable) || (index && before.schema[*index].type != column.type)) return false;
    if (index) ++kept;
  }
  return kept == before.schema.size() && before.partition_columns == after.partition_columns;
}

}  // namespace mlv::delta
