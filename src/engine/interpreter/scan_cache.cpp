#include "engine/interpreter/scan_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "delta/paths.h"
#include "engine/embedded/delta_scan.h"
#include "engine/index/cell_layout.h"

namespace mlv::engine {
namespace {

/// The version is part of it, because a table's properties say how to read its partition values.
std::string KeyOfScan(const DeltaSource& source, std::span<const size_t> files) {
  const delta::Snapshot& table = *source.snapshot();
  std::string key = fmt::format("{} {} {} {}", table.location().path(), table.version(), source.has_row_address(),
                                fmt::join(NamesInIndexes(table), " "));
  for (const size_t position : files) {
    const delta::AddFile& file = source.files()[position];
    key += fmt::format("\n{} {} {} {}", position, delta::FileKey(table.location(), file.path, file.deletion_vector),
                       file.size, file.modification_time);
  }
  return key;
}

}  // namespace

ScanCache::Entry ScanCache::Read(const DeltaSource& source, std::span<const size_t> files,
                                 std::vector<size_t> columns) {
  const std::string key = KeyOfScan(source, files);
  Entry known = Find(key);
  std::erase_if(columns, [&](size_t column) { return std::ranges::count(known.columns, column) > 0; });
  if (known.rows && columns.empty()) return known;

  columns.insert(columns.end(), known.columns.begin(), known.columns.end());
  columns = InScanOrder(source, std::move(columns));
  Schema schema;
  for (const size_t column : columns) schema.push_back(source.schema()[column]);
  const auto rows = std::make_shared<duck::RowBuffer>(std::move(schema));
  duck::Connection(database_).Stream(ScanOfFilesSql(source, files, columns, database_),
                                     [&](const duck::Batch& batch) { rows->Append(batch); });
  Entry entry{.key = key, .columns = std::move(columns), .rows = rows};
  Add(entry);
  return entry;
}

ScanCache::Entry ScanCache::Find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) return {};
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
