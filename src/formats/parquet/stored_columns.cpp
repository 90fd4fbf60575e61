#include "formats/parquet/stored_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/error_code.h"
#include "base/text.h"
#include "duck/database.h"
#include "engine/embedded/file_scan.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

/// A field of a Parquet file's schema, which lists them depth first.
struct DeclaredField {
  std::string name;
  int64_t children = 0;
  int64_t precision = 0;
  bool has_nanoseconds = false;
  bool is_null = false;
};

/// Reads the fields of the Parquet schema, except its root.
std::vector<DeclaredField> ReadDeclaredFields(duck::Connection& connection, const engine::FileGroup& group) {
  const std::vector<Row> rows = connection.Query(
      "SELECT name, CAST(coalesce(num_children, 0) AS BIGINT), CAST(coalesce(precision, 0) AS BIGINT), "
      "coalesce(logical_type LIKE 'Timestamp%NANOS=Nano%', false), coalesce(logical_type LIKE 'NullType%', false) "
      "FROM " +
      engine::ParquetSchemaSql(group));
  std::vector<DeclaredField> fields;
  for (const Row& row : std::span(rows).subspan(1)) {
    fields.push_back({row[0].text(), row[1].integer(), row[2].integer(), row[3].boolean(), row[4].boolean()});
  }
  return fields;
}

/// Refuses fields to which the reader would silently give other names or values. Returns the columns that have times in
/// nanoseconds.
std::set<std::string> CheckDeclaredFields(const std::vector<DeclaredField>& fields) {
  std::set<std::string> names;
  std::set<std::string> nanosecond_columns;
  std::string column;
  int64_t fields_left = 0;  // Within the column.
  for (const DeclaredField& field : fields) {
    if (fields_left == 0) {
      column = field.name;
      fields_left = 1;
      if (!names.insert(ToLower(column)).second) {
        throw Error(ErrorCode::kDuplicateColumn, "there are two columns named " + Quote(column));
      }
    }
    fields_left += field.children - 1;
    if (field.precision > DataType::kMaxPrecision) {
      throw Error(ErrorCode::kUnsupportedType,
                  fmt::format("column {} has decimals of {} digits, and Spark's have {} at most", Quote(column),
                              field.precision, DataType::kMaxPrecision));
    }
    if (field.has_nanoseconds) nanosecond_columns.insert(column);
  }
  return nanosecond_columns;
}

/// DuckDB describes a field of Parquet's null type as INT. `declared` starts at the first of `fields`, and is left
/// after the last.
Schema WithNullTypes(Schema fields, std::span<const DeclaredField>& declared, int depth) {
  if (depth > kDeepestNesting) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("values are nested deeper than the limit of {}", kDeepestNesting));
  }
  for (Field& field : fields) {
    if (field.type.IsNested()) {
      field.type = field.type.WithFields(WithNullTypes(field.type.fields(), declared, depth + 1));
      continue;
    }
    const auto leaf = std::ranges::find(declared, 0, &DeclaredField::children);
    if (leaf == declared.end()) break;
    if (leaf->is_null) field.type = TypeId::kNull;
    declared = {leaf + 1, declared.end()};
  }
  return fields;
}

/// Reads a file's columns into a group that has no files yet.
StoredGroup DescribeStoredColumns(duck::Connection& connection, const DataFile& file) {
  try {
    const engine::FileGroup group{.paths = {file.path}};
    const std::vector<DeclaredField> fields = ReadDeclaredFields(connection, group);
    std::set<std::string> nanosecond_columns = CheckDeclaredFields(fields);
    std::span declared(fields);
    return {
        .columns = WithNullTypes(connection.Describe("SELECT * FROM " + engine::ReadParquetSql(group)), declared, 1),
        .nanosecond_columns = std::move(nanosecond_columns)};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    if (error.code() == ErrorCode::kLimitExceeded) RefuseOverLimit(file.name, error.message());
    RefuseFile(file.name, error.message());
  }
}

/// Maps each path to a text that is equal for files with equal fields. The map is empty if any file is damaged.
std::map<std::string, std::string> ReadSignatures(duck::Connection& connection, std::span<const DataFile> files) {
  engine::FileGroup group;
  for (const DataFile& file : files) group.paths.push_back(file.path);
  std::map<std::string, std::string> signatures;
  try {
    const std::string select =
        "SELECT file_name, CAST((name, type, type_length, repetition_type, num_children, converted_type, scale, "
        "precision, logical_type) AS VARCHAR) FROM " +
        engine::ParquetSchemaSql(group);
    for (const Row& field : connection.QueryAround("", select)) signatures[field[0].text()] += field[1].text();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
  }
  return signatures;
}

}  // namespace

std::vector<StoredGroup> GroupByStoredColumns(Inspection& inspection, duck::Connection& connection,
                                              const std::vector<DataFile>& files) {
  constexpr size_t kFilesPerQuery = 500;
  std::vector<StoredGroup> groups;
  std::map<std::string, size_t> group_indexes;
  inspection.StartStage("reading", std::ssize(files));
  for (size_t start = 0; start < files.size(); start += kFilesPerQuery) {
    const std::span batch = std::span(files).subspan(start, std::min(kFilesPerQuery, files.size() - start));
    auto signatures = files.size() > 1 ? ReadSignatures(connection, batch) : std::map<std::string, std::string>();
    for (const DataFile& file : batch) {
      // A file without a signature is read alone, which names it if it is the damaged one.
      const std::string& signature = signatures.emplace(file.path, file.path).first->second;
      const auto [entry, is_new] = group_indexes.emplace(signature, groups.size());
      if (is_new) groups.push_back(DescribeStoredColumns(connection, file));
      groups[entry->second].files.push_back(&file);
    }
    inspection.Advance(batch.size());
  }
  return groups;
}

}  // namespace mlv::formats
