#include "delta/pruning.h"

#include <algorithm>

#include "delta/columns.h"
#include "delta/statistics.h"

namespace mlv::delta {
namespace {

bool MayCompare(const ColumnStatistics& known, Comparison comparison, const Value& value) {
  if (value.is_null()) return false;
  // An unknown bound counts as one beyond the value.
  const int low = known.lowest.is_null() ? -1 : Compare(known.lowest, value);
  const int high = known.highest.is_null() ? 1 : Compare(known.highest, value);
  switch (comparison) {
    case Comparison::kLess:
      return low < 0;
    case Comparison::kLessOrEqual:
      return low <= 0;
    case Comparison::kGreater:
      return high > 0;
    case Comparison::kGreaterOrEqual:
      return high >= 0;
    default:
      return low <= 0 && high >= 0;
  }
}

bool MayHold(const Condition& condition, const ColumnStatistics& known, std::optional<int64_t> row_count) {
  if (condition.comparison == Comparison::kIsNull) return known.null_count != 0;
  if (row_count && known.null_count == row_count) return false;
  if (condition.comparison == Comparison::kOutside) {
    return MayCompare(known, Comparison::kLessOrEqual, condition.values[0]) ||
           MayCompare(known, Comparison::kGreaterOrEqual, condition.values[1]);
  }
  return condition.comparison == Comparison::kIsNotNull ||
         std::ranges::any_of(condition.values,
                             [&](const Value& value) { return MayCompare(known, condition.comparison, value); });
}

bool PartitionHolds(const Condition& condition, const Value& value) {
  return MayHold(condition, {.lowest = value, .highest = value, .null_count = value.is_null() ? 1 : 0}, 1);
}

}  // namespace

std::vector<size_t> SelectFiles(const Metadata& metadata, std::span<const AddFile> files,
                                std::span<const Condition> conditions) {
  const Schema schema = PhysicalSchema(metadata);
  const std::vector<size_t> partition_indexes = PartitionIndexes(metadata);
  std::vector<const Condition*> on_partitions;
  std::vector<const Condition*> on_data;
  Schema data_columns;
  for (const Condition& condition : conditions) {
    if (condition.column >= schema.size()) continue;
    if (std::ranges::count(partition_indexes, condition.column) != 0) {
      on_partitions.push_back(&condition);
      continue;
    }
    on_data.push_back(&condition);
    if (!FindField(data_columns, schema[condition.column].name)) data_columns.push_back(schema[condition.column]);
  }

  const TimeZone zone = PartitionTimeZone(metadata);
  const auto passes_partitions = [&](const AddFile& file) {
    return std::ranges::all_of(on_partitions, [&](const Condition* condition) {
      return PartitionHolds(*condition, ReadPartitionValue(file, schema[condition->column], zone));
    });
  };
  const auto passes_statistics = [&](const AddFile& file) {
    const FileStatistics statistics = ReadStatistics(file, data_columns);
    return std::ranges::all_of(on_data, [&](const Condition* condition) {
      const auto index = FindField(data_columns, schema[condition->column].name);
      return !index || MayHold(*condition, statistics.columns[*index], statistics.row_count);
    });
  };
  std::vector<size_t> selected;
  for (size_t i = 0; i < files.size(); ++i) {
    if (passes_partitions(files[i]) && (on_data.empty() || passes_statistics(files[i]))) selected.push_back(i);
  }
  return selected;
}

}  // namespace mlv::delta
