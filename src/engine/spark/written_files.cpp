#include "engine/spark/written_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "duck/database.h"
#include "engine/embedded/file_scan.h"
#include "engine/files/parquet_copy.h"

namespace mlv::engine::spark {
namespace {

void AddFilesBelow(const storage::Place& folder, const std::vector<std::string>& keys,
                   std::vector<WrittenFile>& files) {
  std::vector<storage::Entry> entries = folder.List();
  std::ranges::sort(entries, {}, &storage::Entry::name);
  for (const storage::Entry& entry : entries) {
    const storage::Place place = folder.Child(entry.name);
    if (const size_t equals = entry.name.find('='); entry.is_folder && equals != std::string::npos) {
      AddFilesBelow(place, Concatenate(keys, {entry.name.substr(equals + 1)}), files);
    } else if (entry.name.starts_with("part-")) {
      files.push_back({.place = place, .size = place.Stat().value().size, .keys = keys});
    }
  }
}

size_t CountLeaves(const DataType& type) {
  size_t leaves = type.IsNested() ? 0 : 1;
  for (const Field& field : type.fields()) leaves += CountLeaves(field.type);
  return leaves;
}

/// Merges the statistics of one column over a file's row groups. A bound that one of them lacks is unknown.
class ColumnSummary {
 public:
  /// `group` has a row group's count of rows, its count of NULLs, and its two bounds as text.
  void Add(std::span<const Value> group, const DataType& type) {
    statistics_.null_count = statistics_.null_count && !group[1].is_null()
                                 ? std::optional(*statistics_.null_count + group[1].integer())
                                 : std::nullopt;
    if (group[0] == group[1]) return;
    const Value lowest = group[2].is_null() ? Value() : ParseBound(group[2].text(), type);
    const Value highest = group[3].is_null() ? Value() : ParseBound(group[3].text(), type);
    has_bounds_ = has_bounds_ && !lowest.is_null() && !highest.is_null();
    if (statistics_.lowest.is_null() || Compare(lowest, statistics_.lowest) < 0) statistics_.lowest = lowest;
    if (Compare(highest, statistics_.highest) > 0) statistics_.highest = highest;
  }

  delta::ColumnStatistics Result() const {
    return has_bounds_ ? statistics_ : delta::ColumnStatistics{.null_count = statistics_.null_count};
  }

 private:
  delta::ColumnStatistics statistics_{.null_count = 0};
  bool has_bounds_ = true;
};

void ReadFooters(std::vector<WrittenFile>& files, const Schema& described, duck::Database& database) {
  std::map<int64_t, size_t> columns_by_leaf;
  size_t leaves = 0;
  for (size_t column = 0; column < described.size(); ++column) {
    if (!described[column].type.IsNested()) columns_by_leaf[static_cast<int64_t>(leaves)] = column;
    leaves += CountLeaves(described[column].type);
  }
  const std::vector<std::string> paths = PathsForQuery(files, database);
  std::map<std::string, int64_t> rows;
  std::map<std::pair<std::string, size_t>, ColumnSummary> summaries;
  for (const Row& group : duck::Connection(database).Query(fmt::format(
           "SELECT file_name, column_id, row_group_num_rows, stats_null_count, stats_min_value, stats_max_value "
           "FROM parquet_metadata({}) WHERE column_id <= {}",
           ExactFileList(paths), leaves))) {
    if (group[1].integer() == 0) rows[group[0].text()] += group[2].integer();
    if (const auto column = columns_by_leaf.find(group[1].integer()); column != columns_by_leaf.end())
      summaries[{group[0].text(), column->second}].Add(std::span(group).subspan(2), described[column->second].type);
  }
  for (size_t index = 0; index < files.size(); ++index) {
    delta::FileStatistics& statistics = files[index].statistics;
    statistics.row_count = rows[paths[index]];
    rows.erase(paths[index]);
    statistics.columns.resize(described.size());
    for (const auto& [leaf, column] : columns_by_leaf)
      statistics.columns[column] = summaries[{paths[index], column}].Result();
  }
  if (!rows.empty()) ThrowInternal("the footer of an unknown file was read: " + rows.begin()->first);
}

}  // namespace

std::vector<std::string> PathsForQuery(const std::vector<WrittenFile>& files, duck::Database& database) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const WrittenFile& file : files) {
    const delta::AddFile added{.path = delta::EncodePath(file.place.name()), .size = file.size};
    paths.push_back(delta::PathForQuery(file.place.Parent(), added, database));
  }
  return paths;
}

std::vector<WrittenFile> ListWrittenFiles(const storage::Place& folder, const Schema& described,
                                          duck::Database& database) {
  // Otherwise files that went to another machine's disk would pass for an empty result.
  if (!folder.Child("_SUCCESS").Exists())
    throw Error(ErrorCode::kStorage, fmt::format("what Spark wrote to {} cannot be seen from here", folder.path()));
  std::vector<WrittenFile> files;
  AddFilesBelow(folder, {}, files);
  if (!files.empty()) ReadFooters(files, described, database);
  std::erase_if(files, [](const WrittenFile& file) { return file.statistics.row_count == 0; });
  return files;
}

}  // namespace mlv::engine::spark
