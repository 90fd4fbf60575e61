#include "engine/files/table_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/variant.h"
#include "delta/columns.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "delta/schema_rules.h"
#include "delta/staging_folder.h"
#include "duck/database.h"
#include "duck/encoding_stats.h"
#include "duck/quoting.h"
#include "engine/file_origin.h"
#include "engine/files/distinct_counts.h"
#include "engine/files/early_uploads.h"
#include "engine/files/nested_values.h"
#include "engine/files/not_null.h"
#include "engine/files/parquet_copy.h"
#include "engine/files/partition_keys.h"

namespace mlv::engine {
namespace {

// Writes into a hidden folder of the table, and moves the files into place once all are complete and checked. It knows
// the columns only by their physical names.
class DataFileWriter {
 public:
  DataFileWriter(duck::Connection& connection, const WriteTarget& target, WriteOptions options)
      : connection_(&connection),
        target_(&target),
        options_(options),
        columns_(WithVariantsAsStructs(DataType::Struct(delta::PhysicalSchema(target.metadata))).fields()),
        target_bytes_(delta::TargetFileBytes(target.metadata)) {
    const std::vector<size_t> indexes = delta::PartitionIndexes(target.metadata);
    for (const size_t index : indexes) partition_columns_.push_back(columns_[index]);
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (std::ranges::count(indexes, i) == 0) stored_.push_back(columns_[i]);
    }
    for (const std::string& name : target.sort_columns) {
      if (const auto index = FindField(stored_, columns_[FindField(target.schema(), name).value()].name))
        SortBy(*index);
    }
  }

  std::vector<delta::AddFile> Write(const std::string& select_sql) {
    try {
      staging_.emplace(target_->location);
      if (target_->row_group_rows)
        row_groups_ =
            fmt::format(", ROW_GROUP_SIZE {}", AffordableRowGroup(*connection_, *target_->row_group_rows, stored_));
      if (partition_columns_.empty()) {
        const std::string rows = WithPhysicalNames(select_sql);
        if (target_->is_for_direct_lake && !FitsOneFile()) {
          Accept(CopyForDirectLake(Copy(rows, "PRESERVE_ORDER false")), {});
        } else {
          Accept(CopyRows(order_.empty() ? rows : fmt::format("SELECT * FROM ({})", rows)), {});
        }
      } else {
        WritePartitions(WithPhysicalNames(select_sql));
      }
      target_->location.store().Publish(moves_);
    } catch (...) {
      uploads_.reset();
      staging_.reset();
      DeleteDataFiles(target_->location, files_);
      throw;
    }
    return std::move(files_);
  }

 private:
  void SortBy(size_t stored_index) {
    const Field& column = stored_[stored_index];
    sort_columns_.push_back(target_->schema()[FindField(columns_, column.name).value()].name);
    // DuckDB reads a sorted column back from its key, in which -0.0 has become 0.0.
    order_.push_back(
        (column.type.IsFloating() ? duck::Identifier(column.name) + " + 0" : std::to_string(stored_index + 1)) +
        " NULLS FIRST");
  }

  std::vector<std::string> StoredNames() const {
    std::vector<std::string> names;
    for (const Field& column : stored_) names.push_back(duck::Identifier(column.name));
    return names;
  }

  std::string WithPhysicalNames(const std::string& select_sql) const {
    std::vector<std::string> items;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Field& logical = target_->schema()[i];
      const std::string value =
          RenameFields("logical." + duck::Identifier(logical.name), logical.type, columns_[i].type);
      items.push_back(fmt::format("{} AS {}", value, duck::Identifier(columns_[i].name)));
    }
    return fmt::format("SELECT {} FROM ({}) AS logical", fmt::join(items, ", "), select_sql);
  }

  std::vector<CopiedFile> Copy(const std::string& select_sql, const std::string& options) {
    const std::string destination = NextDestination().path();
    ++copy_count_;
    return CopyToParquet(*connection_, select_sql, destination,
                         fmt::format("{}, DICTIONARY_SIZE_LIMIT {}", options, DictionaryEntries()), stored_);
  }

  // Returns the size limit of a dictionary. DuckDB would let dictionaries grow with the row group, which doubles the
  // time of a large write. It also clears and scans all their entries, which is most of the time of a small write.
  int64_t DictionaryEntries() const {
    constexpr int64_t kFewest = 256;
    constexpr int64_t kMost = 32768;
    if (options_.dictionaries == Dictionaries::kAvoid) return 0;
    if (dictionary_entries_) return std::max(*dictionary_entries_, kFewest);
    return std::clamp(options_.distinct_values.value_or(kMost), kFewest, kMost);
  }

  // Writes the rows, sorted if need be, as files of about the target size. `select_sql` gives the stored columns.
  std::vector<CopiedFile> CopyRows(const std::string& select_sql) {
    if (order_.empty() && !FitsOneFile()) {
      if (!target_->location.IsLocal() && partition_columns_.empty())
        uploads_.emplace(NextDestination(), target_->location);
      return Copy(select_sql, fmt::format("PRESERVE_ORDER false, PER_THREAD_OUTPUT {}, FILE_SIZE_BYTES {}{}",
                                          FillsAFilePerThread(), target_bytes_, row_groups_));
    }
    // DuckDB keeps an order only within a single file, so a large one is cut up afterwards.
    std::vector<CopiedFile> single = order_.empty()
                                         ? Copy(select_sql, "PRESERVE_ORDER false" + row_groups_)
                                         : Copy(fmt::format("{} ORDER BY {}", select_sql, fmt::join(order_, ", ")),
                                                "PRESERVE_ORDER true" + row_groups_);
    return single.empty() || !IsTooLarge(single.front()) ? single : CutUp(single.front());
  }

  // Rewrites staged files for Direct Lake. The order, row groups and dictionaries depend on the rows, hence the
  // staging.
  std::vector<CopiedFile> CopyForDirectLake(const std::vector<CopiedFile>& staged) {
    if (staged.empty()) return {};
    const int64_t rows = CountCopiedRows(staged);
    const DistinctCounts counts(*connection_, SelectStaged(staged), stored_, rows);
    if (order_.empty()) {
      for (const size_t index : counts.SortColumns()) SortBy(index);
    }
    const int64_t most = AffordableRowGroup(*connection_, target_->row_group_rows.value_or(rows), stored_);
    const int64_t groups = (rows + most - 1) / most;
    row_groups_ = fmt::format(", ROW_GROUP_SIZE {}", (rows + groups - 1) / groups);
    dictionary_entries_ = counts.DictionaryEntries(rows / groups);
    return CopyRows(SelectStaged(staged));
  }

  // Whether the rows surely fit one file. Several need a folder, and making one is much of the time of a small write.
  bool FitsOneFile() const {
    constexpr int64_t kBytesOfWideRow = 10'000;
    return options_.distinct_values && *options_.distinct_values <= target_bytes_ / kBytesOfWideRow;
  }

  storage::Place NextDestination() const { return staging_->place().Child(std::to_string(copy_count_)); }

  // Threads that share a file wait for each other while one writes a row group, which costs a sixth of a large write.
  bool FillsAFilePerThread() const {
    constexpr int64_t kRowsPerThread = 2'000'000;
    return !target_->is_for_direct_lake && options_.expected_rows >= kRowsPerThread &&
           options_.expected_rows >= kRowsPerThread * connection_->resources().threads;
  }

  bool IsTooLarge(const CopiedFile& file) const { return file.size >= 2 * target_bytes_; }

  std::vector<CopiedFile> CutUp(const CopiedFile& whole) {
    const int64_t rows = whole.statistics.row_count.value();
    const int64_t count = std::min(rows, whole.size / target_bytes_);
    std::vector<CopiedFile> parts;
    for (int64_t part = 0; part < count; ++part) {
      Append(parts, Copy(fmt::format("{} WHERE staged.file_row_number >= {} AND staged.file_row_number < {}",
                                     SelectStaged(std::array{whole}), rows * part / count, rows * (part + 1) / count),
                         "PRESERVE_ORDER true" + row_groups_));
    }
    return parts;
  }

  void WritePartitions(const std::string& select_sql) {
    std::vector<std::string> items = StoredNames();
    std::vector<std::string> keys;
    size_t position = 0;
    for (const Field& column : partition_columns_) {
      for (const PartitionKey& key : PartitionKeys(column, position++)) {
        keys.push_back(duck::Identifier(key.name));
        items.push_back(fmt::format("{} AS {}", key.sql, keys.back()));
      }
    }
    std::map<std::map<std::string, std::string>, std::vector<CopiedFile>> partitions;
    for (CopiedFile& file : Copy(fmt::format("SELECT {} FROM ({})", fmt::join(items, ", "), select_sql),
                                 fmt::format("PARTITION_BY ({})", fmt::join(keys, ", ")))) {
      partitions[file.keys].push_back(std::move(file));
    }
    for (const auto& [key, files] : partitions) {
      delta::PartitionValues values;
      for (size_t i = 0; i < partition_columns_.size(); ++i) {
        const Field& column = partition_columns_[i];
        const Value value = ParsePartitionKeys(key, column, i);
        if (value.is_null() && !column.nullable) ThrowNullInColumn(column, CountCopiedRows(files));
        values[column.name] = delta::FormatPartitionValue(value, column);
      }
      // A partitioned COPY neither sorts nor limits a file's size, and it splits partitions when there are many. Large
      // row groups would be held in memory for all partitions at once.
      const bool fills_row_group = target_->row_group_rows && CountCopiedRows(files) >= *target_->row_group_rows;
      const bool is_final = files.size() == 1 && !IsTooLarge(files[0]) && order_.empty() && !fills_row_group;
      if (target_->is_for_direct_lake && !FitsOneFile()) {
        Accept(CopyForDirectLake(files), values);
      } else {
        Accept(is_final ? files : CopyRows(SelectStaged(files)), values);
      }
    }
  }

  static int64_t CountCopiedRows(std::span<const CopiedFile> files) {
    int64_t rows = 0;
    for (const CopiedFile& file : files) rows += file.statistics.row_count.value_or(0);
    return rows;
  }

  std::string SelectStaged(std::span<const CopiedFile> files) const {
    std::vector<std::string> paths;
    for (const CopiedFile& file : files) paths.push_back(file.path);
    std::vector<std::string> items = StoredNames();
    for (size_t i = 0; i < items.size(); ++i) items[i] = fmt::format("staged.c{} AS {}", i, items[i]);
    return fmt::format("SELECT {} FROM {} AS staged", fmt::join(items, ", "),
                       delta::ReadParquetSql(paths, delta::ColumnsByName(stored_)));
  }

  void Accept(std::vector<CopiedFile> copied, const delta::PartitionValues& values) {
    if (uploads_) uploads_->Stop();
    CheckNotNull(*connection_, copied, stored_);
    std::string folder;
    for (const Field& column : partition_columns_) {
      folder += delta::PartitionFolder(column.name, values.at(column.name)) + '/';
    }
    const auto indexed = std::min(stored_.size(), static_cast<size_t>(delta::IndexedColumnCount(target_->metadata)));
    for (CopiedFile& file : copied) {
      const std::optional<std::string> uploaded = uploads_ ? uploads_->Claim(file.path) : std::nullopt;
      const std::string path = uploaded.value_or(folder + NewDataFileName(files_.size()));
      file.statistics.columns.resize(indexed);
      if (!uploaded) moves_.push_back({.from = file.path, .to = target_->location.Child(path).path()});
      files_.push_back({.path = delta::EncodePath(path),
                        .partition_values = values,
                        .size = duck::AddEncodingStats(file.path),
                        .modification_time = NowMillis(),
                        .stats = delta::FormatStatistics(file.statistics, stored_),
                        .tags = TagsOfOwnFile(stored_)});
      if (target_->is_for_direct_lake) TagAsForDirectLake(files_.back(), sort_columns_);
    }
  }

  duck::Connection* connection_;
  const WriteTarget* target_;
  WriteOptions options_;
  Schema columns_;
  int64_t target_bytes_;
  std::vector<std::string> sort_columns_;  // The sort columns by their logical names.
  std::vector<std::string> order_;         // The sort columns as terms of ORDER BY.
  std::optional<int64_t> dictionary_entries_;
  std::string row_groups_;  // The ROW_GROUP_SIZE option of a COPY with a leading comma, or empty.
  std::optional<delta::StagingFolder> staging_;
  std::optional<EarlyUploads> uploads_;
  Schema partition_columns_;
  Schema stored_;
  int copy_count_ = 0;
  std::vector<storage::Move> moves_;
  std::vector<delta::AddFile> files_;
};

}  // namespace

std::vector<delta::AddFile> WriteDataFiles(duck::Connection& connection, const std::string& select_sql,
                                           const WriteTarget& target, WriteOptions options) {
  delta::CheckStorable(target.metadata);
  for (const std::string& name : target.sort_columns) {
    if (FindField(target.schema(), name)) continue;
    throw Error({.code = ErrorCode::kUnresolvedColumn,
                 .message = fmt::format("the clustering column {} is not a column of the table", Quote(name)),
                 .hint = SuggestNames(name, FieldNames(target.schema()))});
  }
  return DataFileWriter(connection, target, options).Write(select_sql);
}

void DeleteDataFiles(const storage::Place& table, std::span<const delta::AddFile> files) noexcept {
  try {
    const std::string inside = table.path() + '/';
    for (const delta::AddFile& file : files) {
      storage::Place place = delta::ResolvePath(table, file.path);
      if (place.path().find("/../") != std::string::npos) continue;
      for (; place.path().starts_with(inside); place = place.Parent()) place.Delete();
    }
    table.Delete();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no commit names what is left
  }
}

}  // namespace mlv::engine
