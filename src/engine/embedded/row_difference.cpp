#include "engine/embedded/row_difference.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>

#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/row_bytes.h"
#include "engine/embedded/sql/plan_writer.h"
#include "engine/index/row_hashes.h"
#include "engine/sources.h"
#include "plan/binder.h"

namespace mlv::engine {
namespace {

/// A row by the position of its file in a list, and its number in that file.
struct RowPlace {
  size_t file = 0;
  int64_t row = 0;
};
using RowsByFile = std::map<size_t, delta::RowSet>;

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

  /// Returns false if no such row is left.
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

  /// Struck rows leave their chain as they are met, so that many equal rows do not take quadratic time.
  size_t Find(RowHash hash) {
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

class Comparison {
 public:
  Comparison(const delta::SnapshotPtr& table, const std::set<size_t>& columns, duck::Database& database)
      : table_(table), columns_(columns), database_(database) {}

  template <typename Visit>
  void HashRows(const std::vector<delta::AddFile>& files, uint64_t seed, Visit visit) const {
    if (files.empty()) return;
    const plan::PlanPtr rows = ComparedValues(files);
    std::vector<ByteForm> forms(columns_.size());
    for (size_t column = 0; column < forms.size(); ++column) forms[column] = ByteFormOf(rows->columns[column].type);
    ByteBuffer bytes;
    duck::Connection(database_).Stream(WriteQuery({.plan = rows}, database_), [&](const duck::Batch& batch) {
      const auto* file_indexes = batch.columns[forms.size()].data<int64_t>();
      const auto* row_numbers = batch.columns[forms.size() + 1].data<int64_t>();
      for (size_t row = 0; row < batch.size; ++row) {
        bytes.Clear();
        for (size_t column = 0; column < forms.size(); ++column)
          bytes.AppendCell(batch.columns[column], row, forms[column]);
        const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.view().data(), bytes.size(), seed);
        visit(RowHash{.low = hash.low64, .high = hash.high64},
              RowPlace{.file = static_cast<size_t>(file_indexes[row]), .row = row_numbers[row]});
      }
    });
  }

  std::shared_ptr<const HeldTable> Hold(const std::vector<delta::AddFile>& files, const RowsByFile& wanted) const {
    if (wanted.empty()) return nullptr;
    const delta::Log log(table_->location(), database_);
    std::vector<delta::AddFile> parts;
    for (const auto& [file, rows] : wanted) parts.push_back(delta::WithOnlyRows(log, files[file], rows));
    const plan::PlanPtr scan = ScanOf(parts, RowAddress::kOmit);
    plan::Expressions values;
    for (const plan::Column& column : scan->columns)
      values.push_back(columns_.contains(values.size()) ? plan::MakeReference(column) : plan::MakeNull(column.type));
    const plan::PlanPtr rows = plan::MakeProject(scan, std::move(values), FieldNames(table_->schema()));
    return std::make_shared<MemoryTable>(database_, WriteQuery({.plan = rows}, database_), table_->schema());
  }

 private:
  plan::PlanPtr ScanOf(const std::vector<delta::AddFile>& files, RowAddress address) const {
    return plan::MakeScan(
        std::make_shared<DeltaSource>(std::vector{table_->location().name()}, table_, files, address));
  }

  /// The compared columns in forms that are not nested, and then the two of a row's address.
  plan::PlanPtr ComparedValues(const std::vector<delta::AddFile>& files) const {
    const plan::PlanPtr scan = ScanOf(files, RowAddress::kInclude);
    plan::Expressions values;
    for (const size_t column : columns_) {
      const plan::ExpressionPtr value = plan::MakeReference(scan->columns[column]);
      values.push_back(HasByteForm(value->type) ? value : plan::MakeCall("exact_key", {value}));
    }
    for (const plan::Column& column : std::span(scan->columns).last(2)) values.push_back(plan::MakeReference(column));
    return plan::MakeProject(scan, values, std::vector<std::string>(values.size(), "value"));
  }

  const delta::SnapshotPtr& table_;
  const std::set<size_t>& columns_;
  duck::Database& database_;
};

/// Takes hashes from the cache where it has them. Returns the seed, which the added rows must be hashed with too.
uint64_t HashRemovedRows(const std::vector<delta::AddFile>& files, const Comparison& comparison,
                         const RowHashCache& cache, RemovedRows& removed) {
  std::optional<uint64_t> seed;
  std::vector<delta::AddFile> unread;
  std::vector<size_t> positions;
  for (size_t file = 0; file < files.size(); ++file) {
    const std::optional<FileHashes> cached = cache.Suits(files[file]) ? cache.Read(files[file]) : std::nullopt;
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
  comparison.HashRows(unread, *seed, [&](RowHash hash, RowPlace place) {
    removed.Add(hash, {.file = positions[place.file], .row = place.row});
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
      if (cache.Suits(files[file])) hashes_[file] = FileHashes{.seed = seed};
    }
  }

  void Add(RowHash hash, RowPlace place) {
    std::optional<FileHashes>& file = hashes_[place.file];
    if (!file) return;
    const auto row = static_cast<size_t>(place.row);
    if (row >= file->rows.size()) file->rows.resize(row + 1);
    file->rows[row] = hash;
  }

  /// Every row must have been added.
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

struct TooManyDiffer : std::exception {};

}  // namespace

std::optional<RowDifference> FindRowDifference(const delta::TableChange& change, const std::set<size_t>& columns,
                                               int64_t most_rows, duck::Database& database) try {
  const Comparison comparison(change.after, columns, database);
  const RowHashCache cache(*change.after, columns, database);
  RemovedRows removed(static_cast<size_t>(delta::EstimateRows(change.removed)));
  const uint64_t seed = HashRemovedRows(change.removed, comparison, cache, removed);
  AddedHashes hashes(change.added, cache, seed);
  RowsByFile added;
  int64_t added_count = 0;
  comparison.HashRows(change.added, seed, [&](RowHash hash, RowPlace place) {
    hashes.Add(hash, place);
    if (removed.Strike(hash)) return;
    if (++added_count > most_rows) throw TooManyDiffer();
    added[place.file].Add(place.row);
  });
  IndexCache(database, change.after->location()).KeepOnly(*change.after, change.removed);
  hashes.Store();
  if (added_count + removed.CountLeft() > most_rows) return std::nullopt;
  return RowDifference{.added = comparison.Hold(change.added, added),
                       .removed = comparison.Hold(change.removed, removed.Left())};
} catch (const TooManyDiffer&) {
  return std::nullopt;
}

}  // namespace mlv::engine
