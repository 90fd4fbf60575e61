#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "duck/row_buffer.h"
#include "engine/engine.h"
#include "engine/table_storage.h"

namespace mlv::engine {

/// The result of a query. A small one is kept in a buffer, and a large one as a table in DuckDB, which spills it to
/// disk if need be. Its name is what stands for it in a FROM clause.
class MemoryTable final : public HeldTable {
 public:
  /// Runs `select` and keeps up to `most_rows` of its rows. With `is_large`, it gives up their order for parallelism.
  MemoryTable(duck::Database& database, const std::string& select, Schema schema, int64_t most_rows, bool is_large);
  MemoryTable(duck::Database& database, std::shared_ptr<duck::RowBuffer> rows);
  ~MemoryTable() override;
  MemoryTable(const MemoryTable&) = delete;
  MemoryTable& operator=(const MemoryTable&) = delete;

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }
  int64_t row_count() const override { return row_count_; }
  bool is_readable_locally() const override { return buffer_ != nullptr; }
  /// The buffer that holds the rows, or null if they have moved to a DuckDB table.
  const std::shared_ptr<duck::RowBuffer>& buffer() const { return buffer_; }

 private:
  void Fill(duck::Connection& connection, const std::string& select, int64_t most_rows);
  void MoveBufferToTable();
  void DropTable() noexcept;

  duck::Database& database_;
  std::vector<std::string> name_;
  Schema schema_;
  std::shared_ptr<duck::RowBuffer> buffer_;
  /// The name of the DuckDB table that holds the rows. Empty while they are all in the buffer.
  std::string table_;
  int64_t row_count_ = 0;
};

/// Makes a table of rows that the program has built. For many rows, that is far quicker than DuckDB's parsing of
/// VALUES.
plan::TablePtr HoldRows(duck::Database& database, const Schema& schema, std::span<const Row> rows);

}  // namespace mlv::engine
