#include "engine/interpreter/scan_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "delta/columns.h"
#include "duck/database.h"
#include "engine/embedded/delta_scan.h"
#include "engine/index/cell_layout.h"
#include "engine/index/index_cache.h"
#include "engine/interpreter/small_scans.h"

namespace mlv::engine {
namespace {

std::string KeyOfScan(const DeltaSource& source) {
  const delta::Snapshot& table = *source.snapshot();
  std::string key = fmt::format("{} {}", table.Property(delta::kPartitionTimeZoneProperty).value_or(""),
                                fmt::join(NamesInIndexes(table), " "));
  for (const delta::AddFile& file : source.files()) key += '\n' + KeyOfFile(table, file);
  return key;
}

/// Reading a few rows again for one more column would cost far more than reading all their columns at once.
std::vector<size_t> ColumnsToRead(const DeltaSource& source, std::set<size_t> columns) {
  constexpr int64_t kFewCells = 10'000;
  const Schema& schema = source.schema();
  if (source.EstimateRows().value_or(kFewCells) * std::ssize(schema) <= kFewCells) {
    for (size_t column = 0; column < schema.size(); ++column) {
      if (HasByteForm(schema[column].type)) columns.insert(column);
    }
  }
  return InScanOrder(source, {columns.begin(), columns.end()});
}

}  // namespace

ScanCache::Entry ScanCache::Read(const DeltaSource& table, std::span<const size_t> positions,
                                 std::span<const size_t> columns) {
  std::vector<delta::AddFile> files;
  for (const size_t position : positions) files.push_back(table.files()[position]);
  const DeltaSource source(table.name(), table.snapshot(), std::move(files), RowAddress::kInclude);
  Entry entry = Find(KeyOfScan(source));
  std::set<size_t> wanted(entry.columns.begin(), entry.columns.end());
  wanted.insert(columns.begin(), columns.end());
  if (entry.rows && wanted.size() == entry.columns.size()) return entry;

  entry.columns = ColumnsToRead(source, std::move(wanted));
  Schema schema;
  for (const size_t column : entry.columns) schema.push_back(source.schema()[column]);
  const auto rows = std::make_shared<duck::RowBuffer>(std::move(schema));
  const std::vector<size_t> others = ReadSmallFiles(source, entry.columns, database_, *rows);
  if (!others.empty()) {
    duck::Connection(database_).Stream(ScanOfFilesSql(source, others, entry.columns, database_),
                                       [&](const duck::Batch& batch) { rows->Append(batch); });
  }
  entry.rows = rows;
  Add(entry);
  return entry;
}

ScanCache::Entry ScanCache::Find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) return {.key = key};
  entries_.splice(entries_.begin(), entries_, found);
  return *found;
}

void ScanCache::Add(const Entry& entry) {
  constexpr size_t kMostBytes = size_t{32} << 20U;
  constexpr size_t kBytesOfEmptyColumn = size_t{16} << 10U;
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([&](const Entry& other) { return other.key == entry.key; });
  entries_.push_front(entry);
  size_t bytes = 0;
  entries_.remove_if([&](const Entry& other) {
    bytes += other.rows->bytes() + ((other.columns.size() + 1) * kBytesOfEmptyColumn);
    return bytes > kMostBytes;
  });
}

}  // namespace mlv::engine
