#include "engine/interpreter/small_scans.h"

#include <algorithm>
#include <numeric>

#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "engine/embedded/remote_files.h"
#include "engine/files/plain_parquet.h"
#include "engine/files/small_files.h"

namespace mlv::engine {
namespace {

/// After the table's own columns, a source has the two of a row's address: its file's position, and its number there.
duck::Column ReadColumnOrAddress(const DeltaSource& source, size_t position, const PlainParquetReader& file,
                                 size_t column) {
  const size_t stored = source.snapshot()->schema().size();
  if (column < stored) return file.Read(column, source.schema()[column].type);
  duck::Column cells(TypeId::kLong, file.row_count());
  const std::span numbers(cells.values().data<int64_t>(), file.row_count());
  if (column == stored) {
    std::ranges::fill(numbers, static_cast<int64_t>(position));
  } else {
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  return cells;
}

void AppendLiveRows(const DeltaSource& source, size_t position, std::string_view bytes, std::span<const size_t> columns,
                    duck::RowBuffer& rows) {
  const PlainParquetReader file(bytes);
  std::vector<duck::Column> cells;
  duck::Batch batch{.size = file.row_count()};
  for (const size_t column : columns)
    batch.columns.push_back(cells.emplace_back(ReadColumnOrAddress(source, position, file, column)).values());
  const delta::RowSet deleted = delta::ReadDeletedRows(source.snapshot()->location(), source.files()[position]);
  std::vector<uint32_t> live;
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (!deleted.Contains(row)) live.push_back(row);
  }
  rows.Append(batch, live);
}

}  // namespace

std::vector<size_t> ReadSmallFiles(const DeltaSource& source, std::span<const size_t> columns, duck::Database& database,
                                   duck::RowBuffer& rows) {
  const delta::Metadata& metadata = source.snapshot()->metadata();
  const Schema stored = delta::PhysicalSchema(metadata);
  const bool may_be_small = !columns.empty() && metadata.partition_columns.empty();
  std::vector<const delta::AddFile*> small;
  std::vector<size_t> others;
  for (size_t position = 0; position < source.files().size(); ++position) {
    if (may_be_small && IsSmallFile(source.files()[position], stored)) {
      small.push_back(&source.files()[position]);
    } else {
      others.push_back(position);
    }
  }
  const std::vector<std::optional<std::string>> contents = ReadWholeFiles(source, small, database);
  for (size_t index = 0; index < small.size(); ++index) {
    const auto position = static_cast<size_t>(small[index] - source.files().data());
    const std::optional<std::string>& bytes = contents[index];
    if (bytes && IsIntactSmallFile(*small[index], *bytes)) {
      AppendLiveRows(source, position, *bytes, columns, rows);
    } else {
      others.push_back(position);
    }
  }
  std::ranges::sort(others);
  return others;
}

}  // namespace mlv::engine
