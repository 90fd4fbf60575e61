#include "engine/index/indexed_scan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/embedded/delta_scan.h"
#include "engine/index/cell_layout.h"
#include "engine/index/file_index.h"
#include "engine/index/found_rows.h"
#include "engine/index/index_file.h"
#include "engine/index/rewrites.h"

namespace mlv::engine {
namespace {

/// Returns the wanted keys for which an index beats a scan. The key with the most values comes first, and among equals
/// the most selective.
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
    key.sorted_hashes.erase(std::ranges::unique(key.sorted_hashes).begin(), key.sorted_hashes.end());
    keys.push_back(std::move(key));
  }
  std::ranges::stable_sort(keys, [](const LookupKey& left, const LookupKey& right) {
    return std::pair(right.sorted_hashes.size(), left.share) < std::pair(left.sorted_hashes.size(), right.share);
  });
  return keys;
}

struct FinishedLookup {
  std::shared_ptr<FoundRows> rows;
  /// The positions of the files that `rows` replace, which need no scan.
  std::set<size_t> files;
};
/// The lookups of one scan, by the columns that they read. A plan may be written several times with other used columns.
using FinishedLookups = std::map<std::vector<size_t>, FinishedLookup>;

/// Finds the wanted rows of a source's files. Each file that must be scanned adds `scans` to the demand for an index.
class IndexLookup {
 public:
  IndexLookup(const DeltaSource& source, const plan::WantedKeys& wanted, const std::vector<size_t>& columns,
              int64_t scans, duck::Database& database)
      : source_(source),
        table_(*source.snapshot()),
        columns_(columns),
        scans_(scans),
        may_build_(wanted.may_recur),
        database_(database),
        indexes_(source, columns, database),
        keys_(UsableKeys(source, wanted, indexes_.most_share())) {
    Schema schema;
    for (const size_t column : columns) schema.push_back(table_.schema()[column]);
    found_.rows = std::make_shared<FoundRows>(std::move(schema));
  }

  FinishedLookup Run(std::span<const size_t> positions) && {
    std::vector<size_t> large(positions.begin(), positions.end());
    std::erase_if(large,
                  [&](size_t position) { return keys_.empty() || !IsLargeFile(source_.files()[position], database_); });
    // The rows of the old files have other addresses.
    if (!large.empty() && !source_.has_row_address()) FollowRewrite(large);
    for (const size_t position : large) {
      if (!found_.files.contains(position) && Find(position)) found_.files.insert(position);
    }
    return std::move(found_);
  }

 private:
  using Outcome = FileIndexes::Outcome;

  /// Returns how many scans precede a file's index. It varies with the position, so that no one refresh builds them
  /// all.
  int64_t ScansToWait(size_t position) const {
    const int64_t most = database_.options().thresholds.scans_before_index;
    return most - (static_cast<int64_t>(position) % std::max<int64_t>(most, 1));
  }

  bool IsWorthIndexing(const delta::AddFile& file, const LookupKey& key) const {
    const auto rows = static_cast<double>(delta::EstimateRows({&file, 1}));
    return static_cast<double>(key.sorted_hashes.size()) <= rows * indexes_.most_share();
  }

  Outcome Read(size_t position, const LookupKey& key) {
    found_.rows->StartFile(position);
    const Outcome outcome = indexes_.Read(source_.files()[position], key,
                                          [&](int64_t row, std::string_view cells) { found_.rows->Add(row, cells); });
    if (outcome != Outcome::kFound) found_.rows->DropFile();
    return outcome;
  }

  bool Find(size_t position) {
    bool has_index = served_by_rewrite_.contains(position);
    for (const LookupKey& key : keys_) {
      const Outcome outcome = Read(position, key);
      if (outcome == Outcome::kFound) return true;
      has_index |= outcome == Outcome::kTooManyRows;
    }
    const delta::AddFile& file = source_.files()[position];
    const LookupKey& best = keys_.front();
    return may_build_ && !has_index && IsWorthIndexing(file, best) &&
           indexes_.BuildIfDue(file, best.column, scans_, ScansToWait(position)) &&
           Read(position, best) == Outcome::kFound;
  }

  void FollowRewrite(std::span<const size_t> positions) try {
    const std::shared_ptr<const FileRewrite> rewrite = FileRewrite::Find(table_, source_.files(), database_);
    const auto is_rewritten = [&](size_t position) { return rewrite->Covers(table_, source_.files()[position]); };
    if (!rewrite || std::ranges::none_of(positions, is_rewritten)) return;
    std::optional<CellLayout> layout = CellLayout::Of(table_, rewrite->columns(), columns_);
    const auto read = [&](const LookupKey& key) { return ReadRewritten(*rewrite, *layout, key); };
    if (!layout) return;
    const bool is_found = std::ranges::any_of(keys_, read) || (BuildBase(*rewrite) && read(keys_.front()));
    if (!is_found && !rewrite->HasBaseFiles(table_)) return;
    for (size_t position = 0; position < source_.files().size(); ++position) {
      if (is_rewritten(position)) (is_found ? found_.files : served_by_rewrite_).insert(position);
    }
  } catch (const Error& error) {
    // The deletion vector of an old file may have been cleaned up.
    if (error.code() == ErrorCode::kCancelled) throw;
  }

  /// Builds the indexes of a rewrite's base files that are due. Returns true if it built one and none is now missing. A
  /// small file is indexed as soon as no large one is still waiting.
  bool BuildBase(const FileRewrite& rewrite) {
    const LookupKey& key = keys_.front();
    std::vector<delta::AddFile> files = rewrite.base();
    std::ranges::stable_partition(files, [&](const delta::AddFile& file) { return IsLargeFile(file, database_); });
    bool has_built = false;
    bool is_waiting = false;
    for (size_t index = 0; index < files.size(); ++index) {
      const bool is_large = IsLargeFile(files[index], database_);
      if (is_waiting && !is_large) break;
      if (indexes_.Read(files[index], {.column = key.column}, {}) == Outcome::kFound) continue;
      const bool is_built =
          may_build_ && indexes_.BuildIfDue(files[index], key.column, scans_, is_large ? ScansToWait(index) : 0);
      (is_built ? has_built : is_waiting) = true;
    }
    return has_built && !is_waiting;
  }

  /// Looks the key up through a rewrite: the rows of its base files, plus the added rows, less the removed ones.
  bool ReadRewritten(const FileRewrite& rewrite, CellLayout& layout, const LookupKey& key) {
    if (std::ranges::count(columns_, key.column) == 0) return false;
    ByteBuffer rows;
    const auto add = [&](int64_t, std::string_view cells) { rows.AppendSized(cells); };
    for (const delta::AddFile& file : rewrite.base()) {
      if (indexes_.Read(file, key, add) != Outcome::kFound) return false;
    }
    std::vector<std::string> removed;
    ByteBuffer cells;
    rewrite.VisitRows(table_, key.column, key.sorted_hashes, [&](bool is_added, std::string_view row) {
      layout.Pick(row, cells);
      if (is_added) rows.AppendSized(cells.view());
      if (!is_added) removed.emplace_back(cells.view());
    });
    std::unordered_map<std::string_view, int64_t> removed_copies;
    for (const std::string& row : removed) ++removed_copies[row];
    found_.rows->StartFile(0);
    for (std::string_view rest = rows.view(); !rest.empty();) {
      const std::string_view row = ConsumeSized(rest);
      if (const auto twin = removed_copies.find(row); twin == removed_copies.end()) {
        found_.rows->Add(0, row);
      } else if (--twin->second == 0) {
        removed_copies.erase(twin);
      }
    }
    // A removed row that the base files lack shows that a file has been altered in place.
    if (!removed_copies.empty()) found_.rows->DropFile();
    return removed_copies.empty();
  }

  const DeltaSource& source_;
  const delta::Snapshot& table_;
  const std::vector<size_t>& columns_;
  int64_t scans_;
  bool may_build_;
  duck::Database& database_;
  FileIndexes indexes_;
  std::vector<LookupKey> keys_;
  FinishedLookup found_;
  /// The files that need no index of their own, since the base files of their rewrite will get indexes.
  std::set<size_t> served_by_rewrite_;
};

}  // namespace

IndexedRows LookUpInIndexes(const DeltaSource& source, std::vector<size_t>& positions, std::span<const size_t> columns,
                            const plan::WantedKeys& wanted, duck::Database& database) {
  const Schema& schema = source.snapshot()->schema();
  std::vector<size_t> read(columns.begin(), columns.end());
  std::erase_if(read, [&](size_t column) { return column >= schema.size(); });
  if (read.empty() || !std::ranges::all_of(read, [&](size_t column) { return HasByteForm(schema[column].type); }))
    return {};

  if (!wanted.found) wanted.found = std::make_shared<FinishedLookups>();
  FinishedLookups& lookups = *std::static_pointer_cast<FinishedLookups>(wanted.found);
  FinishedLookup& found = lookups[read];
  if (!found.rows) found = IndexLookup(source, wanted, read, lookups.size() == 1 ? 1 : 0, database).Run(positions);
  if (found.files.empty()) return {};
  std::erase_if(positions, [&](size_t file) { return found.files.contains(file); });
  return {.rows = found.rows, .columns = Concatenate(std::move(read), {schema.size(), schema.size() + 1})};
}

std::string IndexedScanSql(const DeltaSource& source, std::vector<size_t> positions, std::span<const size_t> columns,
                           const plan::WantedKeys& wanted, duck::Database& database) {
  const IndexedRows found = LookUpInIndexes(source, positions, columns, wanted, database);
  if (!found.rows) return ScanOfFilesSql(source, positions, columns, database);
  std::vector<std::string> items;
  for (const size_t column : columns)
    items.push_back(fmt::format("c{}", std::ranges::find(found.columns, column) - found.columns.begin()));
  const std::string indexed = fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), database.Offer(found.rows));
  return positions.empty()
             ? indexed
             : fmt::format("{} UNION ALL {}", ScanOfFilesSql(source, positions, columns, database), indexed);
}

}  // namespace mlv::engine
