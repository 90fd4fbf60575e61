#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "engine/embedded/file_scan.h"
#include "formats/column_set.h"
#include "formats/formats.h"
#include "formats/parquet/stored_columns.h"

namespace mlv::formats {
namespace {

DataType WithLeavesReplaced(const DataType& type, TypeId from, TypeId to) {
  if (type.Is(from)) return to;
  if (!type.IsNested()) return type;
  Schema fields = type.fields();
  for (Field& field : fields) field.type = WithLeavesReplaced(field.type, from, to);
  return type.WithFields(std::move(fields));
}

/// Returns `known` with the fields that only `wider` has, at any depth.
DataType WithFieldsAdded(const DataType& known, const DataType& wider) {
  if (!known.IsNested() || known.id() != wider.id()) return known;
  Schema fields = known.fields();
  for (const Field& field : wider.fields()) {
    if (const std::optional<size_t> index = FindField(fields, field.name)) {
      fields[*index].type = WithFieldsAdded(fields[*index].type, field.type);
    } else {
      fields.push_back(field);
    }
  }
  return known.WithFields(std::move(fields));
}

/// Returns a SQL condition on the stored `column` that is true where a cast to `to` would not keep its value.
std::string LossCondition(const std::string& column, const DataType& from, const DataType& to) {
  const std::string converted = fmt::format("TRY_CAST({} AS {})", column, duck::TypeName(to));
  if (!from.Is(TypeId::kString)) {
    return fmt::format("TRY_CAST({} AS {}) IS DISTINCT FROM {}", converted, duck::TypeName(from), column);
  }
  // Text has many spellings of one value, so it is compared with its most exact reading.
  std::string condition = fmt::format("({} IS NOT NULL AND {} IS NULL)", column, converted);
  if (to.IsFloating() || (!to.IsNumeric() && !to.Is(TypeId::kDate))) return condition;
  return fmt::format("{0} OR CAST({1} AS {3}) <> TRY_CAST({2} AS {3})", condition, converted, column,
                     to.IsNumeric() ? "DOUBLE" : "TIMESTAMP");
}

class ParquetInspector {
 public:
  explicit ParquetInspector(Inspection& inspection)
      : inspection_(inspection), connection_(inspection.database()), columns_(inspection) {}

  Input Inspect(const std::vector<DataFile>& files) {
    const std::vector<StoredGroup> groups = GroupByStoredColumns(inspection_, connection_, files);
    std::vector<std::vector<size_t>> positions;
    for (const StoredGroup& group : groups) {
      positions.push_back(columns_.Match(*group.files[0], FieldNames(group.columns)));
      for (size_t index = 0; index < group.columns.size(); ++index) MergeType(group, index, positions.back()[index]);
    }
    columns_.Finish();
    for (TypedColumn& column : columns_.columns()) {
      if (!column.type.Contains(TypeId::kNull)) continue;
      column.type = WithLeavesReplaced(column.type, TypeId::kNull, TypeId::kString);
      inspection_.Note(fmt::format("Column {} is {}, since no value tells its type. For another, give {}.",
                                   Quote(column.name), column.type.ToSql(), inspection_.SchemaOption()));
    }
    std::vector<engine::FileGroup> scans;
    scans.reserve(groups.size());
    for (const StoredGroup& group : groups) scans.push_back(MakeScanOf(group, positions[scans.size()]));
    inspection_.StartStage("writing", 0);
    inspection_.Advance(0);
    return {.rows = plan::MakeScan(
                std::make_shared<engine::FileSource>(std::move(scans), columns_.ToSchema(), inspection_.scratch())),
            .notes = inspection_.Notes(),
            .conventions = inspection_.request().conventions};
  }

 private:
  // TIMESTAMP_NTZ would raise the table's protocol, and Power BI cannot read it.
  static DataType TypeAsRead(const DataType& stored, const DataType& target) {
    return target.Contains(TypeId::kTimestampNtz)
               ? stored
               : WithLeavesReplaced(stored, TypeId::kTimestampNtz, TypeId::kTimestamp);
  }

  void MergeType(const StoredGroup& group, size_t index, size_t position) {
    TypedColumn& column = columns_.columns()[position];
    const DataType type = TypeAsRead(group.columns[index].type, column.type);
    if (type != group.columns[index].type) {
      inspection_.Note(fmt::format("The times in column {} name no zone, and were read as UTC.", Quote(column.name)));
    }
    const bool is_known = position < inspection_.request().known.size();
    if (column.is_declared || (is_known && inspection_.request().columns != ColumnRule::kGrow)) return;
    if (const std::optional<DataType> wider = WiderType(column.type, type)) {
      column.type = inspection_.request().keeps_types && is_known
                        ? WithFieldsAdded(inspection_.request().known[position].type, *wider)
                        : *wider;
    } else if (!is_known) {
      RefuseFile(group.files[0]->name,
                 Cause::WithoutValues(fmt::format("column {} is {} here, but {} in earlier files", Quote(column.name),
                                                  type.ToSql(), column.type.ToSql())),
                 fmt::format("Choose its type with {}.", inspection_.SchemaOption()));
    }
  }

  engine::FileGroup MakeScanOf(const StoredGroup& group, const std::vector<size_t>& positions) {
    engine::FileGroup scan;
    for (const DataFile* file : group.files) {
      scan.paths.push_back(file->path);
      if (!inspection_.request().path_column.empty()) scan.labels.push_back(ToValidUtf8(file->label));
    }
    for (const size_t position : positions) scan.columns.push_back(columns_.columns()[position].name);
    for (size_t index = 0; index < positions.size(); ++index) {
      const TypedColumn& column = columns_.columns()[positions[index]];
      RequireFit(group, scan, index, column);
      if (group.nanosecond_columns.contains(group.columns[index].name))
        RequireWholeMicroseconds(group, scan, index, column);
    }
    return scan;
  }

  /// Throws for the first row that meets a condition on the column at `index`.
  void RefuseRowWhere(const StoredGroup& group, const engine::FileGroup& scan, size_t index,
                      const std::string& condition, const std::string& cause, const std::string& hint) {
    std::vector<Row> rows;
    try {
      rows = connection_.Query(fmt::format(
          "SELECT CAST(file_index AS BIGINT), file_row_number, CAST(c{} AS VARCHAR) FROM {} WHERE {} LIMIT 1", index,
          engine::NumberedParquetSql(scan), condition));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInternal && error.code() != ErrorCode::kCastInvalidInput) throw;
      RefuseFile(group.files[0]->name, Cause::WithoutValues(cause), hint);
    }
    if (rows.empty()) return;
    RefuseFile(fmt::format("{}, row {}", group.files.at(static_cast<size_t>(rows[0][0].integer()))->name,
                           rows[0][1].integer() + 1),
               Cause::EndingIn(cause, ": " + ShowValue(rows[0][2].text()), ""), hint);
  }

  /// Many writers store every time in nanoseconds, though few times need them.
  void RequireWholeMicroseconds(const StoredGroup& group, const engine::FileGroup& scan, size_t index,
                                const TypedColumn& column) {
    const DataType& stored = group.columns[index].type;
    // DuckDB cuts the times that have a zone as it reads them, so there is no way to check those.
    if (stored.Contains(TypeId::kTimestamp)) {
      inspection_.Note(
          fmt::format("The times in column {} are cut from nanoseconds to microseconds.", Quote(column.name)));
    }
    if (column.is_declared || column.type.Is(TypeId::kString) || !stored.Contains(TypeId::kTimestampNtz)) return;
    const std::string micros = duck::TypeName(WithLeavesReplaced(stored, TypeId::kNull, TypeId::kInt));
    RefuseRowWhere(group, scan, index,
                   fmt::format("CAST(c{0} AS VARCHAR) <> CAST(CAST(c{0} AS {1}) AS VARCHAR)", index, micros),
                   fmt::format("column {} has a time that is finer than a microsecond", Quote(column.name)),
                   fmt::format("Give its type in {}: TIMESTAMP cuts such times, and STRING keeps them.",
                               inspection_.SchemaOption()));
  }

  /// Throws unless the column's type holds every value of the files. The engine's casts would silently round a
  /// fraction, cut off a time of day or drop a field.
  void RequireFit(const StoredGroup& group, const engine::FileGroup& scan, size_t index, const TypedColumn& column) {
    const DataType& stored = group.columns[index].type;
    const DataType type = TypeAsRead(stored, column.type);
    if (WiderType(column.type, type) == column.type) return;
    if (column.type.Is(TypeId::kString) && !type.IsNested() && !type.Is(TypeId::kBinary)) return;
    const std::string cause = fmt::format("column {} is {}, which {} cannot hold exactly", Quote(column.name),
                                          stored.ToSql(), column.type.ToSql());
    const std::string hint = "Load the file into a table of its own, then INSERT with a CAST.";
    const bool is_alike = (type.IsNumeric() && column.type.IsNumeric()) ||
                          (type.IsDatetime() && column.type.IsDatetime()) ||
                          (type.IsNested() && type.id() == column.type.id());
    const std::string name = fmt::format("c{}", index);
    // Writers give any type to a column that holds only NULL.
    const bool converts = is_alike || (column.is_declared && !type.IsNested() && !column.type.IsNested());
    RefuseRowWhere(group, scan, index, converts ? LossCondition(name, stored, column.type) : name + " IS NOT NULL",
                   cause, hint);
  }

  Inspection& inspection_;
  duck::Connection connection_;
  ColumnSet columns_;
};

}  // namespace

Input InspectParquet(Inspection& inspection, const std::vector<DataFile>& files) {
  return ParquetInspector(inspection).Inspect(files);
}

}  // namespace mlv::formats
