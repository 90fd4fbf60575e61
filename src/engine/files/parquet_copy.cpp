#include "engine/files/parquet_copy.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/value_text.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "engine/files/nested_values.h"

namespace mlv::engine {
namespace {

// The columns of RETURN_STATS.
constexpr size_t kCopiedPath = 0;
constexpr size_t kCopiedRows = 1;
constexpr size_t kCopiedSize = 2;
constexpr size_t kCopiedStatistics = 4;
constexpr size_t kCopiedKeys = 5;

constexpr int kDigitsOfBigint = 18;

std::map<std::string, std::string> TextEntries(const Value& map) {
  std::map<std::string, std::string> entries;
  if (map.is_null()) return entries;
  for (const Value& entry : map.items()) entries[entry.items()[0].text()] = entry.items()[1].text();
  return entries;
}

delta::ColumnStatistics ToColumnStatistics(const std::map<std::string, std::string>& reported, const DataType& type) {
  const auto read = [&](const std::string& key, const DataType& as) {
    const auto found = reported.find(key);
    return found == reported.end() ? Value() : ParseBound(found->second, as);
  };
  const Value nulls = read("null_count", TypeId::kLong);
  return {.lowest = read("min", type),
          .highest = read("max", type),
          .null_count = nulls.is_null() ? std::nullopt : std::optional(nulls.integer())};
}

delta::FileStatistics ToFileStatistics(const Row& row, const Schema& stored) {
  std::map<std::string, const Value*> by_quoted_name;
  for (const Value& entry : row[kCopiedStatistics].items()) by_quoted_name[entry.items()[0].text()] = &entry.items()[1];
  delta::FileStatistics statistics{.row_count = row[kCopiedRows].integer()};
  for (const Field& column : stored) {
    const auto found = by_quoted_name.find(duck::Identifier(column.name));
    statistics.columns.push_back(column.type.IsNested() || found == by_quoted_name.end()
                                     ? delta::ColumnStatistics()
                                     : ToColumnStatistics(TextEntries(*found->second), column.type));
  }
  return statistics;
}

// A guess at the memory that a value takes while its row group is gathered and encoded.
int64_t BufferedBytes(const DataType& type) {
  if (type.HoldsBytes()) return 64;
  int64_t bytes = 0;
  for (const Field& field : type.fields()) bytes += BufferedBytes(field.type);
  constexpr int64_t kTypicalElements = 8;
  return 16 + (type.Is(TypeId::kStruct) ? bytes : bytes * kTypicalElements);
}

}  // namespace

bool KeepsBounds(const DataType& type) {
  // DuckDB leaves NaN out of the bounds, and reports one only in a file's last row group. To Spark it is the highest
  // value.
  if (type.IsFloating()) return false;
  // It gives BINARY bounds in hex, and merges those of a 128-bit DECIMAL's row groups in the wrong order.
  return !type.Is(TypeId::kBinary) && (!type.Is(TypeId::kDecimal) || type.precision() <= kDigitsOfBigint);
}

Value ParseBound(const std::string& text, const DataType& type) {
  if (!KeepsBounds(type)) return {};
  // Parsing would take a date before the year 1 for one after it.
  if (type.IsDatetime() && text.find("(BC)") != std::string::npos) return {};
  return ParseValue(text, type).value_or(Value());
}

int64_t AffordableRowGroup(duck::Connection& connection, int64_t rows, const Schema& stored) {
  // The query needs memory too, and so do other views that are refreshed at the same time.
  constexpr int64_t kShareOfMemory = 4;
  constexpr int64_t kDuckDbsRows = 122880;
  if (rows <= kDuckDbsRows) return rows;
  const auto [threads, memory_bytes] = connection.resources();
  const int64_t affordable = memory_bytes / threads / kShareOfMemory / BufferedBytes(DataType::Struct(stored));
  return std::min(rows, std::max(affordable, kDuckDbsRows));
}

std::vector<CopiedFile> CopyToParquet(duck::Connection& connection, const std::string& select_sql,
                                      const std::string& destination, const std::string& options,
                                      const Schema& stored) {
  const std::string field_ids = FieldIdsSql(stored);
  const std::string target =
      fmt::format(") TO {} (FORMAT parquet, COMPRESSION snappy, RETURN_STATS, {}{}{})",
                  duck::StringLiteral(destination), options, field_ids.empty() ? "" : ", FIELD_IDS ", field_ids);
  std::vector<CopiedFile> files;
  for (const Row& row : connection.QueryAround("COPY (", select_sql, target)) {
    if (row[kCopiedRows].integer() == 0) continue;
    files.push_back({.path = row[kCopiedPath].text(),
                     .size = row[kCopiedSize].integer(),
                     .statistics = ToFileStatistics(row, stored),
                     .keys = TextEntries(row[kCopiedKeys])});
  }
  return files;
}

}  // namespace mlv::engine
