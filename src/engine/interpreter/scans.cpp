#include "engine/interpreter/scans.h"

#include <algorithm>
#include <numeric>

#include "delta/statistics.h"
#include "duck/database.h"
#include "engine/embedded/delta_scan.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/sql/plan_writer.h"
#include "engine/index/indexed_scan.h"
#include "engine/scan_conditions.h"

namespace mlv::engine::interpreter {
namespace {

/// Collects the batches that together are the rows of a node.
class ScannedRows {
 public:
  /// `positions` are those of the node's columns that are used.
  ScannedRows(const plan::Plan& node, std::vector<size_t> positions, Arena& arena)
      : node_(node), positions_(std::move(positions)), arena_(arena), pieces_(positions_.size()) {}

  /// Adds a batch, which must outlive the arena. `stored` has the position in the node of each of the batch's columns.
  void Add(const duck::Batch& batch, const std::vector<size_t>& stored) {
    count_ += batch.size;
    for (size_t index = 0; index < positions_.size(); ++index) {
      const auto place = static_cast<size_t>(std::ranges::find(stored, positions_[index]) - stored.begin());
      pieces_[index].push_back({&batch.columns.at(place), batch.size});
    }
  }

  void Add(const std::shared_ptr<const duck::RowBuffer>& buffer, const std::vector<size_t>& stored) {
    for (const duck::Batch& batch : BatchesOf(buffer)) Add(batch, stored);
  }

  /// Adds cached rows, and maps the file indexes in their column `file_column` to the source's by way of `files`.
  void Add(const ScanCache::Entry& cached, std::span<const size_t> files, size_t file_column) {
    const auto place = static_cast<size_t>(std::ranges::find(cached.columns, file_column) - cached.columns.begin());
    for (duck::Batch& batch : BatchesOf(cached.rows)) {
      if (place < cached.columns.size()) {
        const duck::Vector& positions = arena_.New(TypeId::kLong, batch.size);
        for (size_t row = 0; row < batch.size; ++row)
          positions.SetWide(row, files[batch.columns[place].data<size_t>()[row]]);
        batch.columns[place] = positions;
      }
      Add(batch, cached.columns);
    }
  }

  void Add(const IndexedRows& indexed) {
    const auto batch = std::make_shared<duck::Batch>();
    for (const Field& column : indexed.rows->schema())
      batch->columns.push_back(arena_.New(column.type, indexed.rows->row_count()));
    for (size_t piece = 0; piece < indexed.rows->piece_count(); ++piece)
      indexed.rows->Open(piece)->Fill(*batch, indexed.rows->row_count());
    arena_.Keep(batch);
    Add(*batch, indexed.columns);
  }

  Rows Finish() const {
    Require(count_ <= arena_.most_rows());
    Rows rows{.count = count_};
    for (size_t index = 0; index < positions_.size(); ++index) {
      const plan::Column& column = node_.columns[positions_[index]];
      rows.columns[column.id] = arena_.Concatenate(column.type, pieces_[index]);
    }
    return rows;
  }

 private:
  std::vector<duck::Batch>& BatchesOf(const std::shared_ptr<const duck::RowBuffer>& buffer) {
    const auto batches = std::make_shared<std::vector<duck::Batch>>(buffer->Batches());
    arena_.Keep(buffer);
    arena_.Keep(batches);
    return *batches;
  }

  const plan::Plan& node_;
  std::vector<size_t> positions_;
  Arena& arena_;
  std::vector<std::vector<Arena::Piece>> pieces_;
  size_t count_ = 0;
};

int64_t CountRowsOfFiles(const DeltaSource& source, std::span<const size_t> files) {
  int64_t rows = 0;
  for (const size_t file : files) rows += delta::EstimateRows({&source.files()[file], 1});
  return rows;
}

/// Whether the files have few rows and few bytes. A few rows can be many megabytes, such as documents or pictures.
bool AreSmallFiles(const DeltaSource& source, std::span<const size_t> files, const Thresholds& thresholds) {
  constexpr int64_t kMostBytes = int64_t{8} << 20U;
  int64_t bytes = 0;
  for (const size_t file : files) bytes += source.files()[file].size;
  return CountRowsOfFiles(source, files) <= thresholds.cached_scan_rows && bytes <= kMostBytes;
}

}  // namespace

Scans::Scans(const Query& query, const std::unordered_set<plan::ColumnId>& used, duck::Database& database,
             ScanCache& cache)
    : query_(query), used_(used), database_(database), cache_(cache), conditions_(FindScanConditions(query.plan)) {}

std::vector<size_t> Scans::UsedPositions(const plan::Plan& node) const {
  std::vector<size_t> positions;
  for (size_t position = 0; position < node.columns.size(); ++position) {
    if (used_.contains(node.columns[position].id)) positions.push_back(position);
  }
  return positions;
}

std::optional<Rows> Scans::Read(const plan::PlanPtr& scan, Pass pass, Arena& arena) const {
  const TableStorage storage(*std::get<plan::Scan>(scan->node).table);
  if (const auto* source = storage.In<DeltaSource>()) return ReadFiles(*scan, *source, pass, arena);
  const auto* held = storage.In<MemoryTable>();
  Require(held != nullptr && held->buffer() != nullptr && std::cmp_less_equal(held->row_count(), arena.most_rows()));
  std::vector<size_t> all(scan->columns.size());
  std::iota(all.begin(), all.end(), 0);
  ScannedRows rows(*scan, UsedPositions(*scan), arena);
  if (pass == Pass::kRealRun) rows.Add(held->buffer(), all);
  return rows.Finish();
}

std::optional<Rows> Scans::ReadFiles(const plan::Plan& node, const DeltaSource& source, Pass pass, Arena& arena) const {
  const Thresholds& thresholds = database_.options().thresholds;
  const plan::WantedKeys* wanted = std::get<plan::Scan>(node.node).wanted.get();
  const std::vector<size_t> columns = InScanOrder(source, UsedPositions(node));
  std::vector<size_t> files = delta::SelectFiles(source.snapshot()->metadata(), source.files(), conditions_.at(&node));
  // Without keys, nothing says that the filters leave few of a large table's rows.
  Require(wanted != nullptr || CountRowsOfFiles(source, files) <= thresholds.interpreted_rows);
  ScannedRows rows(node, columns, arena);
  if (pass == Pass::kDryRun)
    return wanted != nullptr || AreSmallFiles(source, files, thresholds) ? std::optional(rows.Finish()) : std::nullopt;

  const IndexedRows indexed =
      wanted != nullptr ? LookUpInIndexes(source, files, columns, *wanted, database_) : IndexedRows();
  if (!AreSmallFiles(source, files, thresholds)) return std::nullopt;
  if (indexed.rows) rows.Add(indexed);
  // A table's old and new versions share most files, so those are cached one by one unless they are many.
  constexpr size_t kMostSingleFiles = 4;
  const size_t together = files.size() <= kMostSingleFiles ? 1 : files.size();
  for (size_t first = 0; first < files.size(); first += together) {
    const auto some = std::span(files).subspan(first, together);
    rows.Add(cache_.Read(source, some, columns), some, source.snapshot()->schema().size());
  }
  return rows.Finish();
}

Rows Scans::Fetch(const plan::PlanPtr& filtered_scan, Pass pass, Arena& arena) const {
  const std::vector<size_t> positions = UsedPositions(*filtered_scan);
  ScannedRows rows(*filtered_scan, positions, arena);
  if (pass == Pass::kDryRun) return rows.Finish();
  plan::Columns columns;
  for (const size_t position : positions) columns.push_back(filtered_scan->columns[position]);
  const Query query{.plan = plan::MakeSelection(filtered_scan, columns), .clock_micros = query_.clock_micros};
  const auto buffer = std::make_shared<duck::RowBuffer>(plan::SchemaOf(*query.plan));
  duck::Connection(database_).Stream(WriteQuery(query, database_), [&](const duck::Batch& batch) {
    buffer->Append(batch);
    Require(std::cmp_less_equal(buffer->row_count(), arena.most_rows()) &&
            std::cmp_less_equal(buffer->bytes(), database_.options().thresholds.buffered_bytes));
  });
  rows.Add(buffer, positions);
  return rows.Finish();
}

}  // namespace mlv::engine::interpreter
