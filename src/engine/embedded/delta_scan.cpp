#include "engine/embedded/delta_scan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/error.h"
#include "base/text.h"
#include "base/variant.h"
#include "delta/columns.h"
#include "delta/parquet_sql.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "duck/vector.h"
#include "engine/embedded/empty_parquet.h"
#include "engine/embedded/legacy_calendar.h"
#include "engine/embedded/live_rows.h"
#include "engine/embedded/remote_files.h"
#include "engine/embedded/stored_names.h"
#include "engine/embedded/variant_files.h"
#include "engine/file_origin.h"
#include "engine/files/nested_values.h"

namespace mlv::engine {
namespace {

// Returns SQL that gives each row the value for its file. `values` has one entry for each file of the scan.
std::string ValueOfFile(Value::Items values, const DataType& type) {
  const auto differ = [&](const Value& left, const Value& right) {
    return type.IsFloating() || left != right;  // 0.0 equals -0.0.
  };
  if (std::ranges::adjacent_find(values, differ) == values.end()) return duck::Literal(values.front(), type);
  return fmt::format("({})[CAST(file_index AS BIGINT) + 1]",
                     duck::Literal(Value(std::move(values)), DataType::Array(type)));
}

// Returns SQL that raises an error when evaluated. DuckDB drops unused expressions, so only queries that use the column
// fail.
std::string UnreadableColumn(const Field& column, duck::Database& database) {
  database.Register({.name = "mlv_unreadable_column",
                     .parameters = {TypeId::kString},
                     .result = TypeId::kString,
                     .is_volatile = true,
                     .body = [](const duck::Batch& arguments, duck::Vector&) {
                       ThrowUnsupported("reading the shredded VARIANT column " +
                                        Quote(arguments.columns[0].GetText(0)));
                     }});
  return fmt::format("CASE WHEN mlv_unreadable_column({}) IS NULL THEN {} END", duck::StringLiteral(column.name),
                     duck::Literal(Value(), column.type));
}

// Estimates the scan's cardinality for DuckDB's join order. DuckDB would take a scan with a given schema to be empty.
int64_t RowsOfScan(std::span<const delta::AddFile* const> files) {
  int64_t rows = 1;
  for (const delta::AddFile* file : files) rows += delta::EstimateRows({file, 1});
  return rows;
}

// Names the outputs p0, p1 and so on, so that no user's column name can collide with one of DuckDB's virtual columns.
std::string SelectByPosition(std::vector<std::string> expressions) {
  for (size_t i = 0; i < expressions.size(); ++i) expressions[i] += fmt::format(" AS p{}", i);
  return expressions.empty() ? "SELECT 1" : fmt::format("SELECT {}", fmt::join(expressions, ", "));
}

std::string EmptyScanSql(const Schema& schema, std::span<const size_t> columns) {
  std::vector<std::string> nulls;
  for (const size_t column : columns) nulls.push_back(duck::Literal(Value(), schema[column].type));
  return SelectByPosition(std::move(nulls)) + " WHERE false";
}

// Returns the conversion from the Julian calendar, or an empty function if no file needs one.
LeafConversion CalendarConversion(LegacyCalendarUse legacy, duck::Database& database) {
  if (legacy.dates.empty()) return {};
  return [legacy = std::move(legacy), &database](const std::string& value, const DataType& type) {
    if (!type.Is(TypeId::kDate) && !type.Is(TypeId::kTimestamp)) return value;
    const std::string zone = ValueOfFile(type.Is(TypeId::kDate) ? legacy.dates : legacy.timestamps, TypeId::kString);
    return FromLegacyCalendarSql(value, type, zone, database);
  };
}

// Returns the physical columns that the data files hold, which excludes the partition columns.
Schema StoredColumns(const delta::Metadata& metadata) {
  const Schema physical = delta::PhysicalSchema(metadata);
  const std::vector<size_t> partition_indexes = delta::PartitionIndexes(metadata);
  Schema stored;
  for (size_t i = 0; i < physical.size(); ++i) {
    if (std::ranges::count(partition_indexes, i) == 0) stored.push_back(physical[i]);
  }
  return WithVariantsAsStructs(DataType::Struct(std::move(stored))).fields();
}

// Some files of a source that one call of read_parquet reads.
struct FileBatch {
  Value::Items indexes;  // Positions in source.files().
  std::vector<const delta::AddFile*> files;
  std::vector<std::string> paths;
  FileOrigin origin = FileOrigin::kUnknown;
  // The stored columns, under the names that they have in these files.
  Schema columns;
  bool has_shredded_variants = false;
};

// Whether DuckDB's Parquet reader gives the right rows when it applies a filter on a column itself. It rounds the
// filter's constant to a file's narrower type, and fails on a field of a struct that a file lacks. It also believes the
// bounds of text, decimals and INT96 times that old writers found by comparing signed bytes.
bool CanFilterWhileReading(const DataType& type, FileOrigin origin) {
  if (origin == FileOrigin::kOursAsRead) return true;
  if (type.Is(TypeId::kString)) return origin == FileOrigin::kOurs;
  return type.IsIntegral() || type.Is(TypeId::kBoolean) || type.Is(TypeId::kDate) || type.Is(TypeId::kTimestamp);
}

// Wraps a column so that filters on it are not pushed into the Parquet reader, which takes only filters on a single
// column. The value is unchanged, and is not even copied.
std::string FilteredAfterReading(const std::string& column) {
  return fmt::format("CASE WHEN file_index IS NOT NULL THEN {} END", column);
}

// Returns one SQL expression for each column of the table, which is empty unless the column is `wanted`. Appends to
// `read` the columns that must be read from the files.
std::vector<std::string> ColumnExpressions(const delta::Metadata& metadata, const FileBatch& batch,
                                           const std::set<size_t>& wanted, duck::Database& database, Schema& read) {
  const Schema physical = delta::PhysicalSchema(metadata);
  const std::vector<size_t> partition_indexes = delta::PartitionIndexes(metadata);
  const TimeZone zone = delta::PartitionTimeZone(metadata);
  const LeafConversion calendar =
      CalendarConversion(FindLegacyCalendar(batch.files, batch.paths, StoredColumns(metadata), database), database);
  std::vector<std::string> expressions;
  auto next_stored = batch.columns.begin();
  for (size_t i = 0; i < physical.size(); ++i) {
    const bool is_partition = std::ranges::count(partition_indexes, i) != 0;
    if (!wanted.contains(i)) {
      expressions.emplace_back();
      if (!is_partition) ++next_stored;
      continue;
    }
    if (is_partition) {
      Value::Items values;
      for (const delta::AddFile* file : batch.files)
        values.push_back(delta::ReadPartitionValue(*file, physical[i], zone));
      expressions.push_back(ValueOfFile(std::move(values), physical[i].type));
      continue;
    }
    const Field& column = *next_stored++;
    if (batch.has_shredded_variants && metadata.schema[i].type.Contains(TypeId::kVariant)) {
      expressions.push_back(UnreadableColumn(metadata.schema[i], database));
      continue;
    }
    std::string value = fmt::format("c{}", read.size());
    if (!CanFilterWhileReading(column.type, batch.origin)) value = FilteredAfterReading(value);
    expressions.push_back(RenameFields(value, column.type, metadata.schema[i].type, calendar));
    read.push_back(column);
  }
  return expressions;
}

// Given a schema, DuckDB does not count a lone file's row groups, and reads it on one thread. A second file lifts that.
// Naming the same file twice would need a filter, for which DuckDB would expect only a fifth of the rows.
void ShareAmongThreads(std::vector<std::string>& paths, int64_t rows, duck::Database& database) {
  constexpr int64_t kTwoRowGroups = int64_t{2} * 122'880;
  if (paths.size() != 1 || rows < kTwoRowGroups) return;
  if (const std::optional<std::string>& empty = EmptyParquetPath(database)) paths.push_back(*empty);
}

std::string ScanFilesSql(const DeltaSource& source, FileBatch batch, std::span<const size_t> columns,
                         duck::Database& database) {
  Schema read;
  std::vector<std::string> expressions =
      ColumnExpressions(source.snapshot()->metadata(), batch, {columns.begin(), columns.end()}, database, read);
  if (source.has_row_address()) {
    expressions.push_back(batch.files.size() == source.files().size()
                              ? "CAST(file_index AS BIGINT)"
                              : ValueOfFile(std::move(batch.indexes), TypeId::kLong));
    expressions.emplace_back("file_row_number");
  }
  std::vector<std::string> items;
  for (const size_t column : columns) items.push_back(std::move(expressions[column]));
  const std::string is_live = LiveRowsSql(source, batch.files, database);
  const int64_t rows = RowsOfScan(batch.files);
  ShareAmongThreads(batch.paths, rows, database);
  return fmt::format(
      "{} FROM {}{}{}", SelectByPosition(std::move(items)),
      delta::ReadParquetSql(batch.paths, delta::ColumnsByName(read), fmt::format("explicit_cardinality = {}", rows)),
      is_live.empty() ? "" : " WHERE ", is_live);
}

// Groups the files at `indexes` in source.files() by the names under which they store their columns.
std::vector<FileBatch> BatchesOf(const DeltaSource& source, std::span<const size_t> indexes, duck::Database& database) {
  if (indexes.empty()) return {};
  const delta::Snapshot& snapshot = *source.snapshot();
  FileBatch all{.columns = StoredColumns(snapshot.metadata())};
  for (const size_t index : indexes) {
    all.indexes.emplace_back(static_cast<int64_t>(index));
    all.files.push_back(&source.files()[index]);
  }
  all.paths = PathsForScan(source, all.files, database);
  all.origin = OriginOf(all.files, all.columns);
  if (all.origin == FileOrigin::kUnknown && DataType::Struct(snapshot.schema()).Contains(TypeId::kVariant))
    all.has_shredded_variants = !ShowVariantsAsStructs(snapshot.location(), all.files, all.paths, database);
  if (!MayHaveOtherNames(snapshot.metadata(), all.columns, all.origin)) return {std::move(all)};

  std::vector<FileBatch> batches;
  for (NamedFiles& group : GroupByStoredNames(snapshot.metadata(), all.columns, all.files, all.paths, database)) {
    FileBatch& batch = batches.emplace_back(FileBatch{
        .origin = all.origin, .columns = std::move(group.columns), .has_shredded_variants = all.has_shredded_variants});
    for (const size_t position : group.positions) {
      batch.indexes.push_back(all.indexes[position]);
      batch.files.push_back(all.files[position]);
      batch.paths.push_back(all.paths[position]);
    }
  }
  return batches;
}

}  // namespace

// The row's number goes first. When DuckDB adds it to a file's columns, it frees the types of those that it has already
// mapped, and then converts filters to them.
std::vector<size_t> InScanOrder(const DeltaSource& source, std::vector<size_t> columns) {
  if (source.has_row_address())
    std::ranges::stable_partition(columns, [&](size_t column) { return column + 1 == source.schema().size(); });
  return columns;
}

std::string ScanOfFilesSql(const DeltaSource& source, std::span<const size_t> positions,
                           std::span<const size_t> columns, duck::Database& database) {
  std::vector<size_t> dense;
  std::vector<size_t> sparse;
  for (const size_t index : positions) {
    (HasFewLiveRows(source.files()[index]) ? sparse : dense).push_back(index);
  }
  std::vector<std::string> scans;
  for (FileBatch& batch : Concatenate(BatchesOf(source, dense, database), BatchesOf(source, sparse, database))) {
    scans.push_back(ScanFilesSql(source, std::move(batch), columns, database));
  }
  return scans.empty() ? EmptyScanSql(source.schema(), columns) : fmt::format("{}", fmt::join(scans, " UNION ALL "));
}

}  // namespace mlv::engine
