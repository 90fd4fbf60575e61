#pragma once

#include <string>
#include <vector>

#include "duck/database.h"
#include "engine/engine.h"
#include "engine/table_storage.h"

namespace mlv::engine {

/// The result of a query as a table in DuckDB, which spills it to disk if need be. Its name is the one in SQL.
class MemoryTable final : public HeldTable {
 public:
  MemoryTable(duck::Database& database, const std::string& select, Schema schema);
  ~MemoryTable() override;
  MemoryTable(const MemoryTable&) = delete;
  MemoryTable& operator=(const MemoryTable&) = delete;

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }
  int64_t row_count() const override { return row_count_; }

 private:
  duck::Database& database_;
  std::vector<std::string> name_;
  Schema schema_;
  int64_t row_count_ = 0;
};

}  // namespace mlv::engine
