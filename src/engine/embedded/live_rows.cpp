#include "engine/embedded/live_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/shared_objects.h"
#include "duck/vector.h"

namespace mlv::engine {
namespace {

// The deletion vectors of a scan's files, each read when its file is first reached.
class ScanDeletions {
 public:
  ScanDeletions(storage::Place table, std::span<const delta::AddFile* const> files)
      : table_(std::move(table)), slots_(files.size()) {
    for (size_t i = 0; i < files.size(); ++i) slots_[i].file.deletion_vector = files[i]->deletion_vector;
  }

  /// Returns the deleted rows of the file at this position, or null if it has no deletion vector.
  const delta::RowSet* DeletedIn(size_t file) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = slots_.at(file);
    if (slot.file.deletion_vector && !slot.rows) slot.rows = delta::ReadDeletedRows(table_, slot.file);
    return slot.rows ? &*slot.rows : nullptr;
  }

  /// The row numbers that are live in at least one file. Filled only if all the files have few live rows.
  delta::RowSet live_anywhere;

 private:
  struct Slot {
    delta::AddFile file;
    std::optional<delta::RowSet> rows;
  };

  storage::Place table_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
};

// The SQL function mlv_is_live(id of a ScanDeletions, row number, file index).
void TestIsLive(duck::SharedObjects& objects, const duck::Batch& arguments, duck::Vector& result) {
  if (arguments.size == 0) return;
  const auto scan = objects.Get<ScanDeletions>(arguments.columns[0].data<int64_t>()[0]);
  const auto* rows = arguments.columns[1].data<int64_t>();
  const auto* files = arguments.columns[2].data<int64_t>();
  std::fill_n(result.data<bool>(), arguments.size, true);
  for (size_t first = 0, end = 0; first < arguments.size; first = end) {
    // A run of rows that ascend within one file, which as a rule is the whole batch.
    for (end = first + 1; end < arguments.size && files[end] == files[first] && rows[end] > rows[end - 1];) ++end;
    const delta::RowSet* deleted = scan->DeletedIn(static_cast<size_t>(files[first]));
    if (deleted == nullptr || !deleted->Overlaps(rows[first], rows[end - 1])) continue;
    for (size_t i = first; i < end; ++i) result.data<bool>()[i] = !deleted->Contains(rows[i]);
  }
}

// The SQL function mlv_is_live_anywhere(id of a ScanDeletions, row number).
void TestIsLiveAnywhere(duck::SharedObjects& objects, const duck::Batch& arguments, duck::Vector& result) {
  if (arguments.size == 0) return;
  const auto scan = objects.Get<ScanDeletions>(arguments.columns[0].data<int64_t>()[0]);
  const auto* rows = arguments.columns[1].data<int64_t>();
  for (size_t i = 0; i < arguments.size; ++i) result.data<bool>()[i] = scan->live_anywhere.Contains(rows[i]);
}

}  // namespace

bool HasFewLiveRows(const delta::AddFile& file) {
  constexpr int64_t kDeletedRowsPerLive = 10;
  const auto live = file.deletion_vector ? delta::CountLiveRows(file) : std::nullopt;
  return live && *live * kDeletedRowsPerLive <= file.deletion_vector->cardinality;
}

std::string LiveRowsSql(const DeltaSource& source, std::span<const delta::AddFile* const> files,
                        duck::Database& database) {
  if (std::ranges::none_of(files, [](const auto* file) { return file->deletion_vector.has_value(); })) return "";
  database.Register({.name = "mlv_is_live",
                     .parameters = {TypeId::kLong, TypeId::kLong, TypeId::kLong},
                     .result = TypeId::kBoolean,
                     .body = std::bind_front(TestIsLive, std::ref(database.objects()))});
  const auto scan = std::make_shared<ScanDeletions>(source.snapshot()->location(), files);
  const int64_t number = database.objects().Keep(scan, source.lifetime());
  std::string is_live = fmt::format("mlv_is_live({}, file_row_number, CAST(file_index AS BIGINT))", number);
  if (!std::ranges::all_of(files, [](const auto* file) { return HasFewLiveRows(*file); })) return is_live;

  // DuckDB tests a predicate of one column inside the scan, and then skips the row groups and values of other rows.
  for (size_t i = 0; i < files.size(); ++i) {
    const int64_t stored = delta::ReadStatistics(*files[i], {}).row_count.value();
    scan->live_anywhere |= delta::RowSet::All(stored) - *scan->DeletedIn(i);
  }
  if (scan->live_anywhere.empty()) return "false";
  database.Register({.name = "mlv_is_live_anywhere",
                     .parameters = {TypeId::kLong, TypeId::kLong},
                     .result = TypeId::kBoolean,
                     .body = std::bind_front(TestIsLiveAnywhere, std::ref(database.objects()))});
  return fmt::format("file_row_number BETWEEN {} AND {} AND mlv_is_live_anywhere({}, file_row_number) AND {}",
                     scan->live_anywhere.lowest(), scan->live_anywhere.highest(), number, is_live);
}

}  // namespace mlv::engine
