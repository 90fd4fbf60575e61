#include "engine/index/file_index.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/deletion_vectors.h"
#include "duck/database.h"
#include "engine/embedded/delta_scan.h"
#include "engine/index/cell_layout.h"
#include "engine/index/index_file.h"
#include "engine/index/rewrites.h"

namespace mlv::engine {

FileIndexes::FileIndexes(const DeltaSource& source, std::vector<size_t> columns, duck::Database& database)
    : source_(source),
      table_(*source.snapshot()),
      columns_(std::move(columns)),
      database_(database),
      most_share_(1 / std::max(static_cast<double>(database.options().thresholds.indexed_rows_per_match), 1e-6)),
      cache_(database, table_.location()),
      names_(NamesInIndexes(table_)) {}

FileIndexes::Outcome FileIndexes::Read(const delta::AddFile& file, const LookupKey& key,
                                       const std::function<void(int64_t, std::string_view)>& visit) const {
  const std::filesystem::path path = cache_.PathOf(table_, file, names_[key.column]);
  IndexReader index(path, path.filename().string());
  auto layout = index.is_valid() ? CellLayout::Of(table_, index.columns(), columns_) : std::nullopt;
  if (!layout) return Outcome::kNoIndex;
  const delta::RowSet deleted = delta::ReadDeletedRows(table_.location(), file);
  const ByteForm key_form = ByteFormOf(table_.schema()[key.column].type);
  // A bucket also has the rows of a few other keys.
  constexpr double kReadPerMatch = 5;
  const auto most_bytes = static_cast<uint64_t>(static_cast<double>(index.size()) * most_share_ * kReadPerMatch);
  ByteBuffer cells;
  const bool is_found =
      index.Find(key.sorted_hashes, most_bytes, [&](uint64_t wanted, int64_t row, std::string_view bytes) {
        std::string_view rest = bytes;
        if (HashKey(SkipCell(rest, key_form)) != wanted || deleted.Contains(row)) return;
        layout->Pick(bytes, cells);
        visit(row, cells.view());
      });
  if (!is_found) return index.is_valid() ? Outcome::kTooManyRows : Outcome::kNoIndex;
  IndexCache::NoteUse(path);
  return Outcome::kFound;
}

bool FileIndexes::BuildIfDue(const delta::AddFile& file, size_t key, int64_t scans, int64_t scans_to_wait) try {
  const std::filesystem::path path = cache_.PathOf(table_, file, names_[key]);
  IndexDemand demand{.scans = scans};
  for (const size_t column : columns_) demand.columns.insert(names_[column]);
  demand = cache_.AddDemand(path, demand);
  // Side state has no log that would tell which other files it has.
  if (demand.scans == 1 && !table_.files().empty() && !std::exchange(has_tidied_, true))
    DropUnusedIndexes(table_, source_.files(), database_);
  if (demand.scans <= scans_to_wait) return false;
  std::vector<size_t> covered{key};
  for (size_t column = 0; column < names_.size(); ++column) {
    if (column != key && demand.columns.contains(names_[column]) && HasByteForm(table_.schema()[column].type))
      covered.push_back(column);
  }
  cache_.Build(path, 2 * static_cast<uint64_t>(file.size),
               [&](const std::filesystem::path& draft) { return Write(file, covered, path, draft); });
  return true;
} catch (const Error& error) {
  // If the data file is at fault, the scan says so.
  if (error.code() == ErrorCode::kCancelled) throw;
  return false;
}

// Writes an index of the `covered` columns, keyed by the first. Deleted rows are included, so it serves every version.
bool FileIndexes::Write(delta::AddFile file, const std::vector<size_t>& covered, const std::filesystem::path& index,
                        const std::filesystem::path& draft) const {
  file.deletion_vector.reset();
  const DeltaSource whole(source_.name(), source_.snapshot(), std::vector{std::move(file)}, RowAddress::kInclude);
  std::vector<std::string> names;
  std::vector<ByteForm> forms;
  for (const size_t column : covered) {
    names.push_back(names_[column]);
    forms.push_back(ByteFormOf(table_.schema()[column].type));
  }
  const std::vector<size_t> number_and_cells = Concatenate({whole.schema().size() - 1}, covered);
  IndexWriter writer(draft, index.filename().string(),
                     static_cast<size_t>(database_.options().thresholds.index_segment_bytes));
  ByteBuffer cells;
  const std::string sql = ScanOfFilesSql(whole, std::array{size_t{0}}, number_and_cells, database_);
  duck::Connection(database_).Stream(sql, [&](const duck::Batch& batch) {
    for (size_t row = 0; row < batch.size; ++row) {
      cells.Clear();
      cells.AppendCell(batch.columns[1], row, forms[0]);
      const uint64_t hash = HashKey(cells.view());
      for (size_t column = 1; column < forms.size(); ++column)
        cells.AppendCell(batch.columns[column + 1], row, forms[column]);
      writer.Add(hash, batch.columns[0].data<int64_t>()[row], cells.view());
    }
  });
  return writer.Finish(names);
}

}  // namespace mlv::engine
