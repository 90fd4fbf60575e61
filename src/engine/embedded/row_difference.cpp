#include "engine/embedded/row_difference.h"

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/row_bytes.h"
#include "engine/embedded/row_hasher.h"
#include "engine/embedded/sql/plan_writer.h"
#include "engine/index/rewrites.h"
#include "engine/index/row_hashes.h"
#include "engine/sources.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"

namespace mlv::engine {
namespace {

/// A row's address: the position of its file in a list, and its number in that file.
struct RowPlace {
  size_t file = 0;
  int64_t row = 0;
};
using RowsByFile = std::map<size_t, delta::RowSet>;

struct TooManyDiffer : std::exception {};

/// The hashes of the removed rows, which the added ones strike out. Rewritten files mostly keep their order, so the
/// next row is tried first, and a hash table is built only if that ever fails.
class RemovedRows {
 public:
  explicit RemovedRows(size_t expected) { hashes_.reserve(expected); }

  void Add(RowHash hash, RowPlace place) {
    const bool continues = !runs_.empty() && place.file == last_.file && place.row == last_.row + 1;
    if (!continues) runs_.emplace_back(hashes_.size(), place);
    last_ = place;
    hashes_.push_back(hash);
    is_struck_.push_back(false);
  }

  /// Strikes out one removed row with this hash. Returns false if none is left.
  bool Strike(RowHash hash) {
    const bool is_next = next_ < hashes_.size() && !is_struck_[next_] && hashes_[next_] == hash;
    const size_t found = is_next ? next_ : Find(hash);
    if (found == kEnd) return false;
    is_struck_[found] = true;
    next_ = found + 1;
    ++struck_;
    return true;
  }

  int64_t CountLeft() const { return std::ssize(hashes_) - struck_; }

  /// Copies the rows that were not struck out to `left`. `all` holds every row that was passed to Add, in that order.
  void CopyLeft(const duck::RowBuffer& all, duck::RowBuffer& left) const {
    size_t index = 0;
    for (const duck::Batch& batch : all.Batches()) {
      std::vector<uint32_t> rows;
      for (uint32_t row = 0; row < batch.size; ++row) {
        if (!is_struck_[index++]) rows.push_back(row);
      }
      left.Append(batch, rows);
    }
  }

  RowsByFile Left() const {
    RowsByFile rows;
    auto run = runs_.begin();
    for (size_t index = 0; index < hashes_.size(); ++index) {
      if (run + 1 != runs_.end() && (run + 1)->first == index) ++run;
      if (!is_struck_[index]) rows[run->second.file].Add(run->second.row + static_cast<int64_t>(index - run->first));
    }
    return rows;
  }

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  uint32_t& ChainOf(RowHash hash) { return chains_[hash.low & (chains_.size() - 1)]; }

  void BuildChains() {
    chains_.assign(std::bit_ceil(hashes_.size() / 2), kEnd);
    links_.resize(hashes_.size());
    for (auto index = static_cast<uint32_t>(hashes_.size()); index-- > 0;) {
      if (!is_struck_[index]) links_[index] = std::exchange(ChainOf(hashes_[index]), index);
    }
  }

  /// Returns the index of an unstruck row with this hash, or kEnd. It unlinks the struck rows that it meets, so that
  /// many equal rows do not take quadratic time.
  size_t Find(RowHash hash) {
    if (CountLeft() == 0) return kEnd;
    if (chains_.empty()) BuildChains();
    for (uint32_t* link = &ChainOf(hash); *link != kEnd;) {
      if (is_struck_[*link]) {
        *link = links_[*link];
      } else if (hashes_[*link] == hash) {
        return *link;
      } else {
        link = &links_[*link];
      }
    }
    return kEnd;
  }

  std::vector<RowHash> hashes_;
  std::vector<bool> is_struck_;
  /// Where each stretch of consecutive rows starts, among the hashes and in its file.
  std::vector<std::pair<size_t, RowPlace>> runs_;
  RowPlace last_;
  std::vector<uint32_t> chains_;
  std::vector<uint32_t> links_;
  size_t next_ = 0;
  int64_t struck_ = 0;
};

/// Reads the compared columns of some of a table's files.
class Comparison {
 public:
  Comparison(const delta::SnapshotPtr& table, const std::set<size_t>& columns, duck::Database& database)
      : table_(table), columns_(columns), database_(database) {}

  /// `visit` takes a batch that starts with the compared columns, and the hash of each of its rows.
  template <typename Visit>
  void HashRows(const std::vector<delta::AddFile>& files, uint64_t seed, Visit visit) const {
    if (files.empty()) return;
    const plan::PlanPtr scan = ScanOf(files, RowAddress::kInclude);
    plan::Expressions values = ComparedValues(*scan);
    std::vector<RowHasher::Column> hashed;
    for (size_t index = 0; index < columns_.size(); ++index) {
      const bool is_nested = !HasByteForm(values[index]->type);
      if (is_nested) values.push_back(plan::MakeCall("exact_key", {values[index]}));
      const size_t position = is_nested ? values.size() - 1 : index;
      hashed.push_back({.position = position, .type = values[position]->type});
    }
    for (const plan::Column& column : std::span(scan->columns).last(2)) values.push_back(plan::MakeReference(column));
    RowHasher hasher(std::move(hashed), seed);
    Stream(scan, values, [&](const duck::Batch& batch) { visit(batch, hasher.Hash(batch)); });
  }

  static RowPlace PlaceOf(const duck::Batch& batch, size_t row) {
    const auto address = std::span(batch.columns).last(2);
    return {.file = static_cast<size_t>(address[0].data<int64_t>()[row]), .row = address[1].data<int64_t>()[row]};
  }

  std::shared_ptr<duck::RowBuffer> NewBuffer() const {
    Schema schema;
    for (const size_t column : columns_) schema.push_back(table_->schema()[column]);
    return std::make_shared<duck::RowBuffer>(std::move(schema));
  }

  std::shared_ptr<duck::RowBuffer> Fetch(const std::vector<delta::AddFile>& files, const RowsByFile& wanted) const {
    std::shared_ptr<duck::RowBuffer> rows = NewBuffer();
    if (wanted.empty()) return rows;
    const delta::Log log(table_->location(), database_);
    std::vector<delta::AddFile> parts;
    for (const auto& [file, numbers] : wanted) parts.push_back(delta::WithOnlyRows(log, files[file], numbers));
    const plan::PlanPtr scan = ScanOf(parts, RowAddress::kOmit);
    Stream(scan, ComparedValues(*scan), [&](const duck::Batch& batch) {
      rows->Append(batch);
      GiveUpIfTooLarge(*rows);
    });
    return rows;
  }

  /// Gives up the comparison if the buffer has grown too large, since a buffer cannot spill to disk.
  static void GiveUpIfTooLarge(const duck::RowBuffer& rows) {
    constexpr size_t kMostBytes = size_t{256} << 20U;
    if (rows.bytes() > kMostBytes) throw TooManyDiffer();
  }

 private:
  plan::PlanPtr ScanOf(const std::vector<delta::AddFile>& files, RowAddress address) const {
    return plan::MakeScan(
        std::make_shared<DeltaSource>(std::vector{table_->location().name()}, table_, files, address));
  }

  plan::Expressions ComparedValues(const plan::Plan& scan) const {
    plan::Expressions values;
    for (const size_t column : columns_) values.push_back(plan::MakeReference(scan.columns[column]));
    return values;
  }

  void Stream(const plan::PlanPtr& scan, const plan::Expressions& values,
              const std::function<void(const duck::Batch&)>& consume) const {
    const plan::PlanPtr rows = plan::MakeProject(scan, values, std::vector<std::string>(values.size(), "value"));
    duck::Connection(database_).Stream(WriteQuery({.plan = rows}, database_), consume);
  }

  const delta::SnapshotPtr& table_;
  const std::set<size_t>& columns_;
  duck::Database& database_;
};

/// Adds the hashes of the files' rows to `removed`, and the rows themselves to `kept` unless that is null. Without
/// `kept`, cached hashes are used. Returns the seed, with which the added rows must be hashed too.
uint64_t HashRemovedRows(const std::vector<delta::AddFile>& files, const Comparison& comparison,
                         const RowHashCache& cache, RemovedRows& removed, duck::RowBuffer* kept) {
  std::optional<uint64_t> seed;
  std::vector<delta::AddFile> unread;
  std::vector<size_t> positions;
  for (size_t file = 0; file < files.size(); ++file) {
    const std::optional<FileHashes> cached =
        kept == nullptr && cache.Suits(files[file]) ? cache.Read(files[file]) : std::nullopt;
    if (cached && cached->seed == seed.value_or(cached->seed)) {
      seed = cached->seed;
      int64_t row = 0;
      for (const RowHash& hash : cached->rows) removed.Add(hash, {.file = file, .row = row++});
    } else {
      unread.push_back(files[file]);
      positions.push_back(file);
    }
  }
  if (!seed) seed = (uint64_t{std::random_device()()} << 32U) | std::random_device()();
  comparison.HashRows(unread, *seed, [&](const duck::Batch& batch, std::span<const RowHash> hashes) {
    for (size_t row = 0; row < batch.size; ++row) {
      const RowPlace place = Comparison::PlaceOf(batch, row);
      removed.Add(hashes[row], {.file = positions[place.file], .row = place.row});
    }
    if (kept == nullptr) return;
    kept->Append(batch);
    Comparison::GiveUpIfTooLarge(*kept);
  });
  return *seed;
}

/// Collects the hashes of the added files that are worth caching.
class AddedHashes {
 public:
  AddedHashes(const std::vector<delta::AddFile>& files, const RowHashCache& cache, uint64_t seed)
      : files_(files), cache_(cache), hashes_(files.size()) {
    if (delta::EstimateRows(files) > kMostComparedRows) return;
    for (size_t file = 0; file < files.size(); ++file) {
      if (!cache.Suits(files[file])) continue;
      hashes_[file]
          .emplace(FileHashes{.seed = seed})
          .rows.reserve(static_cast<size_t>(delta::EstimateRows({&files[file], 1})));
    }
  }

  void Add(RowHash hash, RowPlace place) {
    std::optional<FileHashes>& file = hashes_[place.file];
    if (!file) return;
    const auto row = static_cast<size_t>(place.row);
    if (row >= file->rows.size()) file->rows.resize(row + 1);
    file->rows[row] = hash;
  }

  /// Writes the hashes to the cache. Call it only after every row has been added.
  void Store() const {
    for (size_t file = 0; file < files_.size(); ++file) {
      if (const std::optional<FileHashes>& hashes = hashes_[file]) cache_.Write(files_[file], *hashes);
    }
  }

 private:
  const std::vector<delta::AddFile>& files_;
  const RowHashCache& cache_;
  std::vector<std::optional<FileHashes>> hashes_;
};

/// Strikes out the removed rows that were added again, and returns the other added ones.
std::shared_ptr<duck::RowBuffer> FindAddedRows(const std::vector<delta::AddFile>& files, const Comparison& comparison,
                                               uint64_t seed, int64_t most_rows, RemovedRows& removed,
                                               AddedHashes& cached) {
  std::shared_ptr<duck::RowBuffer> added = comparison.NewBuffer();
  std::vector<uint32_t> rows;
  comparison.HashRows(files, seed, [&](const duck::Batch& batch, std::span<const RowHash> hashes) {
    rows.clear();
    for (uint32_t row = 0; row < batch.size; ++row) {
      cached.Add(hashes[row], Comparison::PlaceOf(batch, row));
      if (!removed.Strike(hashes[row])) rows.push_back(row);
    }
    added->Append(batch, rows);
    Comparison::GiveUpIfTooLarge(*added);
    if (added->row_count() > most_rows) throw TooManyDiffer();
  });
  return added;
}

/// Returns the least and the greatest integer in a column. NULL counts as the smallest BIGINT.
std::pair<Int128, Int128> RangeOfColumn(const std::vector<duck::Batch>& batches, size_t column) {
  std::pair<Int128, Int128> range{INT64_MAX, INT64_MIN};
  for (const duck::Batch& batch : batches) {
    for (size_t row = 0; row < batch.size; ++row) {
      const Int128 value = batch.columns[column].IsNull(row) ? INT64_MIN : batch.columns[column].GetWide(row);
      range = {std::min(range.first, value), std::max(range.second, value)};
    }
  }
  return range;
}

std::vector<size_t> FindDisjointColumns(const duck::RowBuffer& added_rows, const duck::RowBuffer& removed_rows,
                                        const std::vector<size_t>& positions) {
  if (added_rows.row_count() == 0 || removed_rows.row_count() == 0) return {};
  const std::vector<duck::Batch> new_rows = added_rows.Batches();
  const std::vector<duck::Batch> old_rows = removed_rows.Batches();
  std::vector<size_t> disjoint;
  for (size_t column = 0; column < positions.size(); ++column) {
    const DataType& type = added_rows.schema()[column].type;
    if (!type.IsIntegral() && !type.IsDatetime()) continue;
    const auto [new_least, new_greatest] = RangeOfColumn(new_rows, column);
    const auto [old_least, old_greatest] = RangeOfColumn(old_rows, column);
    if (old_greatest < new_least || new_greatest < old_least) disjoint.push_back(positions[column]);
  }
  return disjoint;
}

}  // namespace

std::optional<RowDifference> FindRowDifference(const delta::TableChange& change, const std::set<size_t>& columns,
                                               int64_t most_rows, duck::Database& database) try {
  const Comparison comparison(change.after, columns, database);
  const RowHashCache cache(*change.after, columns, database);
  const int64_t removed_count = delta::EstimateRows(change.removed);
  RemovedRows removed(static_cast<size_t>(removed_count));
  // A few removed rows are cheaper to keep in memory than to read again.
  const auto kept = removed_count < database.options().thresholds.indexed_file_rows ? comparison.NewBuffer() : nullptr;
  const uint64_t seed = HashRemovedRows(change.removed, comparison, cache, removed, kept.get());
  AddedHashes hashes(change.added, cache, seed);
  const auto added_rows = FindAddedRows(change.added, comparison, seed, most_rows, removed, hashes);
  hashes.Store();
  if (added_rows->row_count() + removed.CountLeft() > most_rows) return std::nullopt;
  const auto removed_rows = kept ? comparison.NewBuffer() : comparison.Fetch(change.removed, removed.Left());
  if (kept) removed.CopyLeft(*kept, *removed_rows);

  RowDifference difference{.columns = {columns.begin(), columns.end()}};
  difference.disjoint_columns = FindDisjointColumns(*added_rows, *removed_rows, difference.columns);
  FileRewrite::Record(change, difference.columns, *added_rows, *removed_rows, database);
  DropUnusedIndexes(*change.after, change.before->files(), database);
  if (added_rows->row_count() > 0) difference.added = std::make_shared<MemoryTable>(database, added_rows);
  if (removed_rows->row_count() > 0) difference.removed = std::make_shared<MemoryTable>(database, removed_rows);
  return difference;
} catch (const TooManyDiffer&) {
  return std::nullopt;
}

}  // namespace mlv::engine
