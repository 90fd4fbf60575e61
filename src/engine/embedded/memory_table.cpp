#include "engine/embedded/memory_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/cancellation.h"
#include "duck/column.h"
#include "duck/database.h"

namespace mlv::engine {
namespace {

struct HasEnoughRows : std::exception {};

}  // namespace

MemoryTable::MemoryTable(duck::Database& database, const std::string& select, Schema schema, int64_t most_rows,
                         bool is_large)
    : database_(database), schema_(std::move(schema)), buffer_(std::make_shared<duck::RowBuffer>(schema_)) {
  duck::Connection connection(database);
  // With an order to keep, a union would run on one thread.
  if (is_large) connection.Execute("SET SESSION preserve_insertion_order = false");
  try {
    Fill(connection, select, most_rows);
    if (!table_.empty() && buffer_->row_count() > 0) MoveBufferToTable();
  } catch (const std::exception&) {
    DropTable();
    throw;
  }
  if (!table_.empty()) buffer_.reset();
  name_ = {buffer_ ? database.Offer(buffer_) : table_};
}

MemoryTable::MemoryTable(duck::Database& database, std::shared_ptr<duck::RowBuffer> rows)
    : database_(database),
      name_{database.Offer(rows)},
      schema_(rows->schema()),
      buffer_(std::move(rows)),
      row_count_(buffer_->row_count()) {}

MemoryTable::~MemoryTable() { DropTable(); }

void MemoryTable::Fill(duck::Connection& connection, const std::string& select, int64_t most_rows) try {
  connection.Stream(select, [&](duck::Batch batch) {
    batch.size = std::min(batch.size, static_cast<size_t>(most_rows - row_count_));
    buffer_->Append(batch);
    row_count_ += static_cast<int64_t>(batch.size);
    if (std::cmp_greater(buffer_->bytes(), database_.options().thresholds.buffered_bytes)) MoveBufferToTable();
    if (row_count_ == most_rows) throw HasEnoughRows();
  });
} catch (const HasEnoughRows&) {  // NOLINT(bugprone-empty-catch): it only ends the query
}

void MemoryTable::MoveBufferToTable() {
  static std::atomic<int64_t> table_count = 0;
  const bool is_first = table_.empty();
  if (is_first) table_ = fmt::format("held_{}", ++table_count);
  const std::string start = is_first ? "CREATE TABLE " + table_ + " AS" : "INSERT INTO " + table_;
  duck::Connection(database_).Execute(fmt::format("{} FROM {}", start, database_.Offer(buffer_)));
  buffer_ = std::make_shared<duck::RowBuffer>(schema_);
}

void MemoryTable::DropTable() noexcept {
  if (table_.empty()) return;
  try {
    const CancellationScope uncancellable({});
    duck::Connection(database_).Execute("DROP TABLE " + table_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the table then goes with the database
  }
}

plan::TablePtr HoldRows(duck::Database& database, const Schema& schema, std::span<const Row> rows) {
  std::vector<duck::Column> columns;
  duck::Batch batch{.size = rows.size()};
  for (const Field& field : schema) {
    duck::Vector& values = columns.emplace_back(field.type, rows.size()).values();
    for (size_t row = 0; row < rows.size(); ++row) values.Set(row, rows[row][batch.columns.size()]);
    batch.columns.push_back(values);
  }
  const auto buffer = std::make_shared<duck::RowBuffer>(schema);
  buffer->Append(batch);
  return std::make_shared<MemoryTable>(database, buffer);
}

}  // namespace mlv::engine
