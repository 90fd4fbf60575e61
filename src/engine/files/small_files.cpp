#include "engine/files/small_files.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "delta/columns.h"
#include "delta/properties.h"
#include "delta/schema_rules.h"
#include "delta/statistics.h"
#include "engine/file_origin.h"
#include "engine/files/early_uploads.h"
#include "engine/files/not_null.h"
#include "engine/files/parquet_copy.h"
#include "engine/files/plain_parquet.h"
#include "engine/files/table_writer.h"

namespace mlv::engine {
namespace {

/// The tag of a small file, whose value is the file's checksum. A file in another encoding must get another tag.
constexpr const char* kPlainTag = "mlv.plain";

delta::ColumnStatistics MeasureColumn(const duck::Vector& values, const DataType& type,
                                      std::span<const uint32_t> rows) {
  std::vector<uint32_t> present;
  std::ranges::copy_if(rows, std::back_inserter(present), [&](uint32_t row) { return !values.IsNull(row); });
  delta::ColumnStatistics statistics{.null_count = std::ssize(rows) - std::ssize(present)};
  if (present.empty() || !KeepsBounds(type)) return statistics;
  const auto [lowest, highest] = std::ranges::minmax(present, [&](uint32_t left, uint32_t right) {
    return values.is_text() ? values.GetText(left) < values.GetText(right)
                            : values.GetWide(left) < values.GetWide(right);
  });
  statistics.lowest = values.Get(lowest);
  statistics.highest = values.Get(highest);
  return statistics;
}

}  // namespace

bool TakesSmallFiles(const WriteTarget& target) {
  delta::CheckStorable(target.metadata);
  return target.metadata.partition_columns.empty() && target.sort_columns.empty() && !target.is_for_direct_lake &&
         std::ranges::all_of(target.schema(), HasPlainEncoding, &Field::type);
}

std::optional<delta::AddFile> WriteSmallFile(const duck::Batch& batch, std::span<const uint32_t> rows,
                                             const WriteTarget& target) {
  // In a larger file, dictionaries may save more than DuckDB's planning costs.
  constexpr int64_t kMostBytes = int64_t{256} << 10U;
  if (std::ssize(rows) > target.row_group_rows.value_or(INT64_MAX)) return std::nullopt;
  const Schema stored = delta::PhysicalSchema(target.metadata);
  const std::string bytes = EncodePlainParquet(stored, batch, rows);
  if (std::ssize(bytes) > std::min(kMostBytes, delta::TargetFileBytes(target.metadata))) return std::nullopt;

  delta::FileStatistics statistics{.row_count = std::ssize(rows)};
  for (size_t index = 0; index < stored.size(); ++index) {
    statistics.columns.push_back(MeasureColumn(batch.columns[index], stored[index].type, rows));
    const int64_t nulls = statistics.columns.back().null_count.value_or(0);
    if (nulls > 0 && !stored[index].nullable) ThrowNullInColumn(stored[index], nulls);
  }
  statistics.columns.resize(std::min(stored.size(), static_cast<size_t>(delta::IndexedColumnCount(target.metadata))));
  delta::AddFile file{.path = NewDataFileName(0),
                      .size = std::ssize(bytes),
                      .modification_time = NowMillis(),
                      .stats = delta::FormatStatistics(statistics, stored),
                      .tags = TagsOfOwnFile(stored)};
  file.tags[kPlainTag] = ChecksumText(bytes);
  try {
    target.location.Child(file.path).PutNew(bytes);
  } catch (...) {
    DeleteDataFiles(target.location, {&file, 1});
    throw;
  }
  return file;
}

bool IsSmallFile(const delta::AddFile& file, const Schema& stored) {
  return file.tags.contains(kPlainTag) && OriginOf(std::array{&file}, stored) == FileOrigin::kOursAsRead;
}

bool IsIntactSmallFile(const delta::AddFile& file, std::string_view bytes) {
  return file.tags.at(kPlainTag) == ChecksumText(bytes);
}

}  // namespace mlv::engine
