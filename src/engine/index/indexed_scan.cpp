#include "engine/index/indexed_scan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "engine/embedded/delta_scan.h"
#include "engine/index/found_rows.h"
#include "engine/index/index_cache.h"
#include "engine/index/index_file.h"

namespace mlv::engine {
namespace {

/// A column that could serve as the key of a lookup.
struct LookupKey {
  size_t column = 0;
  std::vector<uint64_t> sorted_hashes;
  /// The share of the rows that these values are expected to have.
  double share = 0;
};

/// Leaves out the keys that so many rows have that a scan is as quick, and puts the most selective first.
std::vector<LookupKey> UsableKeys(const DeltaSource& source, const plan::WantedKeys& wanted, double most_share) {
  std::vector<LookupKey> keys;
  const auto rows = static_cast<double>(std::max<int64_t>(source.EstimateRows().value_or(1), 1));
  for (const auto& [column, values] : wanted.columns) {
    const DataType& type = source.schema()[column].type;
    if (!HasByteForm(type) || type.IsFloating() || type.Is(TypeId::kBoolean)) continue;
    const double possible = std::clamp(source.CountPossibleValues(column).value_or(rows), 1.0, rows);
    LookupKey key{.column = column, .share = static_cast<double>(values.size()) / possible};
    if (key.share > most_share) continue;
    for (const Value& value : values) {
      ByteBuffer bytes;
      bytes.AppendValue(value, type);
      key.sorted_hashes.push_back(HashKey(bytes.view()));
    }
    std::ranges::sort(key.sorted_hashes);
    keys.push_back(std::move(key));
  }
  std::ranges::stable_sort(keys, [](const LookupKey& left, const LookupKey& right) {
    return std::pair(right.sorted_hashes.size(), left.share) < std::pair(left.sorted_hashes.size(), right.share);
  });
  return keys;
}

/// Finds the wanted rows of a source's files, one file at a time.
class IndexLookup {
 public:
  IndexLookup(const DeltaSource& source, const plan::WantedKeys& wanted, std::vector<size_t> columns,
              duck::Database& database)
      : source_(source),
        table_(*source.snapshot()),
        columns_(std::move(columns)),
        database_(database),
        thresholds_(database.options().thresholds),
        most_share_(thresholds_.indexed_rows_per_match > 0
                        ? 1.0 / static_cast<double>(thresholds_.indexed_rows_per_match)
                        : 1e6),
        keys_(UsableKeys(source, wanted, most_share_)),
        cache_(database, table_.location()) {
    Schema schema;
    for (const Field& column : delta::PhysicalSchema(table_.metadata())) names_.push_back(NameInIndex(column));
    for (const size_t column : columns_) schema.push_back(table_.schema()[column]);
    rows_ = std::make_shared<FoundRows>(std::move(schema));
  }

  /// Returns false if the file must be scanned. In that case `scans` is added to the demand for an index.
  bool Find(size_t position, int64_t scans) {
    const delta::AddFile& file = source_.files()[position];
    const int64_t rows = delta::EstimateRows({&file, 1});
    if (keys_.empty() || rows < thresholds_.indexed_file_rows) return false;
    bool has_index = false;
    for (const LookupKey& key : keys_) {
      if (ReadIndex(position, key, has_index)) return true;
    }
    const LookupKey& best = keys_.front();
    if (has_index || static_cast<double>(best.sorted_hashes.size()) > static_cast<double>(rows) * most_share_)
      return false;
    return BuildIfDue(file, best.column, scans) && ReadIndex(position, best, has_index);
  }

  const std::shared_ptr<FoundRows>& rows() const { return rows_; }

 private:
  std::filesystem::path PathOf(const delta::AddFile& file, size_t key) const {
    return cache_.PathOf(table_, file, names_[key]);
  }

  /// Returns nothing unless the index has all the columns that are read.
  std::optional<std::vector<FoundRows::Cell>> CellsOf(const IndexReader& index) const {
    std::vector<FoundRows::Cell> cells;
    size_t covered = 0;
    for (const std::string& name : index.columns()) {
      const auto column = static_cast<size_t>(std::ranges::find(names_, name) - names_.begin());
      if (column == names_.size()) return std::nullopt;
      cells.push_back({.form = ByteFormOf(table_.schema()[column].type)});
      const auto read = std::ranges::find(columns_, column);
      if (read == columns_.end()) continue;
      cells.back().column = static_cast<size_t>(read - columns_.begin());
      ++covered;
    }
    return covered == columns_.size() ? std::optional(cells) : std::nullopt;
  }

  /// Sets `is_sound` if the index would do, even where it is not worth using for so many rows.
  bool ReadIndex(size_t position, const LookupKey& key, bool& is_sound) {
    const delta::AddFile& file = source_.files()[position];
    const std::filesystem::path path = PathOf(file, key.column);
    IndexReader index(path, path.filename().string());
    auto cells = index.is_valid() ? CellsOf(index) : std::nullopt;
    if (!cells) return false;
    const delta::RowSet deleted = delta::ReadDeletedRows(table_.location(), file);
    rows_->StartFile(position, *std::move(cells));
    // A bucket also has the rows of a few other keys.
    constexpr double kReadPerMatch = 5;
    const auto most_bytes = static_cast<uint64_t>(static_cast<double>(index.size()) * most_share_ * kReadPerMatch);
    const bool is_found = index.Find(key.sorted_hashes, most_bytes, [&](int64_t row, std::string_view bytes) {
      if (!deleted.Contains(row)) rows_->Add(row, bytes);
    });
    is_sound |= index.is_valid();
    if (is_found) {
      IndexCache::NoteUse(path);
    } else {
      rows_->DropFile();
    }
    return is_found;
  }

  bool BuildIfDue(const delta::AddFile& file, size_t key, int64_t scans) try {
    const std::filesystem::path path = PathOf(file, key);
    IndexDemand demand{.scans = scans};
    for (const size_t column : columns_) demand.columns.insert(names_[column]);
    demand = cache_.AddDemand(path, demand);
    if (!std::exchange(has_tidied_, true) && demand.scans == 1) cache_.KeepOnly(table_, source_.files());
    if (demand.scans <= thresholds_.scans_before_index) return false;
    std::vector<size_t> covered{key};
    for (size_t column = 0; column < names_.size(); ++column) {
      if (column != key && demand.columns.contains(names_[column]) && HasByteForm(table_.schema()[column].type))
        covered.push_back(column);
    }
    cache_.Build(path, 2 * static_cast<uint64_t>(file.size), [&](const std::filesystem::path& draft) {
      IndexWriter writer(draft, path.filename().string(), static_cast<size_t>(thresholds_.index_segment_bytes));
      return WriteIndex(file, covered, writer);
    });
    return true;
  } catch (const Error& error) {
    // If the data file is at fault, the scan says so.
    if (error.code() == ErrorCode::kCancelled) throw;
    return false;
  }

  /// The key is the first of `covered`. Deleted rows are indexed too, so that the index serves every version.
  bool WriteIndex(delta::AddFile file, const std::vector<size_t>& covered, IndexWriter& writer) const {
    file.deletion_vector.reset();
    const DeltaSource whole(source_.name(), source_.snapshot(), std::vector{std::move(file)}, RowAddress::kInclude);
    std::vector<std::string> items;
    std::vector<std::string> names;
    std::vector<ByteForm> forms;
    for (const size_t column : covered) {
      items.push_back(duck::Identifier(table_.schema()[column].name));
      names.push_back(names_[column]);
      forms.push_back(ByteFormOf(table_.schema()[column].type));
    }
    const std::string sql = fmt::format("SELECT {}, {} FROM ({})", fmt::join(items, ", "),
                                        duck::Identifier(DeltaSource::kRowColumn), DeltaScanSql(whole, database_));
    ByteBuffer cells;
    duck::Connection(database_).Stream(sql, [&](const duck::Batch& batch) {
      for (size_t row = 0; row < batch.size; ++row) {
        cells.Clear();
        cells.AppendCell(batch.columns[0], row, forms[0]);
        const uint64_t hash = HashKey(cells.view());
        for (size_t column = 1; column < forms.size(); ++column)
          cells.AppendCell(batch.columns[column], row, forms[column]);
        writer.Add(hash, batch.columns.back().data<int64_t>()[row], cells.view());
      }
    });
    return writer.Finish(names);
  }

  const DeltaSource& source_;
  const delta::Snapshot& table_;
  std::vector<size_t> columns_;
  duck::Database& database_;
  const Thresholds& thresholds_;
  double most_share_;
  std::vector<LookupKey> keys_;
  IndexCache cache_;
  /// The name that each column of the table has in indexes.
  std::vector<std::string> names_;
  std::shared_ptr<FoundRows> rows_;
  bool has_tidied_ = false;
};

std::string FoundRowsSql(const DeltaSource& source, const std::vector<size_t>& columns, const std::string& feed) {
  std::vector<std::string> items;
  for (const Field& column : source.snapshot()->schema()) {
    const auto found = std::ranges::find(columns, items.size());
    items.push_back(found == columns.end() ? duck::Literal(Value(), column.type)
                                           : fmt::format("c{}", found - columns.begin()));
  }
  if (source.has_row_address()) items.push_back(fmt::format("c{}, c{}", columns.size(), columns.size() + 1));
  return fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), feed);
}

struct FinishedLookup {
  std::shared_ptr<FoundRows> rows;
  /// The positions of the files that those rows stand for.
  std::set<size_t> files;
};
/// A plan may be written several times, and read other columns each time.
using FinishedLookups = std::map<std::vector<size_t>, FinishedLookup>;

}  // namespace

std::string IndexedScanSql(const DeltaSource& source, const plan::WantedKeys& wanted, const std::set<size_t>& columns,
                           std::span<const delta::Condition> conditions, duck::Database& database) {
  const Schema& schema = source.snapshot()->schema();
  const std::vector<size_t> read(columns.begin(), columns.lower_bound(schema.size()));
  std::vector<size_t> files = delta::SelectFiles(source.snapshot()->metadata(), source.files(), conditions);
  if (!std::ranges::all_of(read, [&](size_t column) { return HasByteForm(schema[column].type); }))
    return ScanOfFilesSql(source, files, database);

  if (!wanted.found) wanted.found = std::make_shared<FinishedLookups>();
  FinishedLookups& lookups = *std::static_pointer_cast<FinishedLookups>(wanted.found);
  FinishedLookup& found = lookups[read];
  if (!found.rows) {
    IndexLookup lookup(source, wanted, read, database);
    for (const size_t file : files) {
      if (lookup.Find(file, lookups.size() == 1 ? 1 : 0)) found.files.insert(file);
    }
    found.rows = lookup.rows();
  }
  if (found.files.empty()) return ScanOfFilesSql(source, files, database);
  const std::string indexed = FoundRowsSql(source, read, database.Offer(found.rows));
  std::erase_if(files, [&](size_t file) { return found.files.contains(file); });
  return files.empty() ? indexed : fmt::format("{} UNION ALL {}", ScanOfFilesSql(source, files, database), indexed);
}

}  // namespace mlv::engine
