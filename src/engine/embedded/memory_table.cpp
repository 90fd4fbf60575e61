#include "engine/embedded/memory_table.h"

#include <fmt/format.h>

#include <atomic>

#include "base/cancellation.h"
#include "base/error.h"

namespace mlv::engine {

MemoryTable::MemoryTable(duck::Database& database, const std::string& select, Schema schema)
    : database_(database), schema_(std::move(schema)) {
  static std::atomic<int64_t> table_count = 0;
  name_ = {fmt::format("held_{}", ++table_count)};
  duck::Connection connection(database);
  // Without an order to keep, a LIMIT runs on all threads and stops them early.
  connection.Execute("SET SESSION preserve_insertion_order = false");
  row_count_ = connection.QueryAround(fmt::format("CREATE TABLE {} AS ", name_[0]), select).at(0).at(0).integer();
}

MemoryTable::~MemoryTable() {
  try {
    const CancellationScope uncancellable({});
    duck::Connection(database_).Execute("DROP TABLE " + name_[0]);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the table then goes with the database
  }
}

}  // namespace mlv::engine
