#include "engine/spark/table_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "engine/file_origin.h"
#include "engine/files/early_uploads.h"
#include "engine/files/not_null.h"
#include "engine/files/partition_keys.h"
#include "engine/files/table_writer.h"
#include "engine/spark/expression_sql.h"
#include "engine/spark/scan_sql.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"

namespace mlv::engine::spark {
namespace {

// A partition value is its text in hex, over several folders, since the name of one holds 255 bytes.
constexpr size_t kDigitsOfKey = 220;
constexpr size_t kKeysOfText = 4;

size_t CountKeys(const DataType& type) {
  return type.Is(TypeId::kString) || type.Is(TypeId::kBinary) ? kKeysOfText : 1;
}

Texts KeysOfPartition(std::string value, const Field& column) {
  if (column.type.Is(TypeId::kTimestamp)) value = fmt::format("unix_micros({})", value);
  const size_t count = CountKeys(column.type);
  const std::string digits = fmt::format("coalesce(hex({}({})), '')", count == 1 ? "string" : "", value);
  const std::string too_long = QuoteString(fmt::format("a value of the partition column {} is longer than {} bytes",
                                                       Quote(column.name), count * kDigitsOfKey / 2));
  Texts keys;
  for (size_t key = 0; key < count; ++key) {
    keys.push_back(fmt::format("IF(length({0}) > {1}, raise_error({2}), concat('x', substring({0}, {3}, {4})))", digits,
                               count * kDigitsOfKey, too_long, (key * kDigitsOfKey) + 1, kDigitsOfKey));
  }
  return keys;
}

/// Empty text is NULL, as in Delta's log.
Value ValueOfKeys(std::span<const std::string> keys, const DataType& type) {
  std::string text;
  for (const std::string& key : keys) text += DecodeHexKey(key);
  if (text.empty() || keys.size() > 1) return TextOrNull(text);
  return ParseValue(text, type.Is(TypeId::kTimestamp) ? DataType(TypeId::kLong) : type).value();
}

plan::PlanPtr WithViolations(const plan::PlanPtr& rows, const std::vector<RowCheck>& checks) {
  plan::Expressions digits;
  for (const RowCheck& check : checks)
    digits.push_back(plan::MakeIf(check.predicate, plan::MakeString("0"), plan::MakeString("1")));
  return plan::MakeExtension(rows, {plan::MakeCall("concat", std::move(digits))},
                             {plan::NewColumn("violations", TypeId::kString)});
}

}  // namespace

TableLayout::TableLayout(const plan::PlanPtr& rows, const std::vector<RowCheck>& checks, const WriteTarget& target)
    : checks_(checks),
      target_(target),
      checked_rows_(WithViolations(rows, checks)),
      physical_(delta::PhysicalSchema(target.metadata)) {
  const std::vector<size_t> partitions = delta::PartitionIndexes(target.metadata);
  for (size_t index = 0; index < physical_.size(); ++index) {
    if (std::ranges::count(partitions, index) > 0) continue;
    const Field& column = stored_.emplace_back(physical_[index]);
    items_.push_back(
        fmt::format("{} AS {}", CastSql(ColumnName(rows->columns[index]), column.type), Quote(column.name)));
  }
  Texts keys;
  for (size_t first = 0; first < checks.size(); first += kDigitsOfKey) {
    keys.push_back(
        fmt::format("substring({}, {}, {})", ColumnName(checked_rows_->columns.back()), first + 1, kDigitsOfKey));
  }
  for (const size_t index : partitions)
    Append(keys, KeysOfPartition(ColumnName(rows->columns[index]), partitions_.emplace_back(physical_[index])));
  for (const std::string& key : keys) {
    keys_.push_back(fmt::format("mlv_key_{}", keys_.size()));
    items_.push_back(fmt::format("{} AS {}", key, keys_.back()));
  }
}

std::string TableLayout::Select(const std::string& checked_sql, int64_t bytes_read) const {
  Texts order;
  for (const std::string& name : target_.sort_columns) {
    const std::string& physical = physical_[FindField(target_.schema(), name).value()].name;
    if (FindField(stored_, physical)) order.push_back(Quote(physical));
  }
  std::string select = fmt::format("SELECT {} FROM ({})", CommaList(items_), checked_sql);
  if (!order.empty())
    return fmt::format("SELECT * FROM ({}) ORDER BY {}", select, CommaList(Concatenate(keys_, order)));
  // Each task writes files of its own. Unless those are large anyway, a shuffle gathers their rows.
  if (partitions_.empty() && bytes_read >= delta::TargetFileBytes(target_.metadata)) return select;
  return fmt::format("SELECT /*+ REBALANCE{} */ * FROM ({})", partitions_.empty() ? "" : Fill("({*})", keys_), select);
}

Destination TableLayout::DestinationIn(const storage::Place& folder) const {
  Destination destination{.folder = folder, .keys = keys_};
  if (delta::ColumnMappingOf(target_.metadata) != delta::ColumnMapping::kNone) {
    Schema columns = stored_;
    for (const std::string& key : keys_) columns.push_back({.name = key, .type = TypeId::kString});
    destination.schema = SchemaWithFieldIds(columns);
  }
  if (target_.row_group_rows)
    destination.options["parquet.block.row.count.limit"] = std::to_string(*target_.row_group_rows);
  if (target_.is_for_direct_lake) {
    // By default a dictionary ends at 1 MB, and a row group at 128 MB.
    destination.options["parquet.dictionary.page.size"] = std::to_string(int64_t{128} << 20U);
    destination.options["parquet.block.size"] = std::to_string(int64_t{512} << 20U);
  }
  return destination;
}

WriteResult TableLayout::ApplyChecks(std::vector<WrittenFile>& files) const {
  WriteResult result{.checks = std::vector<CheckOutcome>(checks_.size())};
  std::vector<WrittenFile> kept;
  for (WrittenFile& file : files) {
    const int64_t rows = file.statistics.row_count.value();
    bool is_dropped = false;
    for (size_t check = 0; check < checks_.size(); ++check) {
      if (file.keys.at(check / kDigitsOfKey).at(check % kDigitsOfKey) == '0') continue;
      result.checks[check].violations += rows;
      is_dropped = is_dropped || checks_[check].action == MismatchAction::kDrop;
      result.failed = result.failed || checks_[check].action == MismatchAction::kFail;
    }
    result.rows_processed += rows;
    (is_dropped ? result.rows_dropped : result.rows_written) += rows;
    if (!is_dropped) kept.push_back(std::move(file));
  }
  if (result.failed) result.rows_written = 0;
  files = result.failed ? std::vector<WrittenFile>() : std::move(kept);
  return result;
}

delta::AddFile TableLayout::Describe(const WrittenFile& file, size_t number) const {
  delta::AddFile added{.size = file.size, .modification_time = NowMillis()};
  if (target_.is_for_direct_lake) TagAsForDirectLake(added, target_.sort_columns);
  std::string folder;
  std::span<const std::string> keys = std::span(file.keys).subspan((checks_.size() + kDigitsOfKey - 1) / kDigitsOfKey);
  for (const Field& column : partitions_) {
    const Value value = ValueOfKeys(keys.first(CountKeys(column.type)), column.type);
    keys = keys.subspan(CountKeys(column.type));
    if (value.is_null() && !column.nullable) ThrowNullInColumn(column, file.statistics.row_count.value());
    added.partition_values[column.name] = delta::FormatPartitionValue(value, column);
    folder += delta::PartitionFolder(column.name, added.partition_values[column.name]) + '/';
  }
  added.path = delta::EncodePath(folder + NewDataFileName(number));
  delta::FileStatistics statistics = file.statistics;
  statistics.columns.resize(std::min(stored_.size(), static_cast<size_t>(delta::IndexedColumnCount(target_.metadata))));
  added.stats = delta::FormatStatistics(statistics, stored_);
  return added;
}

std::vector<delta::AddFile> TableLayout::Publish(const std::vector<WrittenFile>& files) const {
  const storage::Place& table = target_.location;
  std::vector<delta::AddFile> added;
  std::vector<storage::Move> moves;
  for (const WrittenFile& file : files) {
    added.push_back(Describe(file, added.size()));
    moves.push_back({.from = file.place.path(), .to = delta::ResolvePath(table, added.back().path).path()});
  }
  try {
    if (table.IsLocal()) {
      table.store().Publish(moves);
    } else {
      ForEachInParallel(moves.size(), table.parallelism(), [&](size_t index) {
        if (!table.store().Rename(moves[index].from, moves[index].to)) ThrowInternal(moves[index].to + " exists");
      });
    }
  } catch (const Error&) {
    DeleteDataFiles(table, added);
    throw;
  }
  return added;
}

}  // namespace mlv::engine::spark
