#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/data_type.h"

namespace mlv::engine {
struct TableStorage;
}

namespace mlv::plan {

/// Stored rows at one fixed version. A plan knows their columns and their statistics, and only an engine knows where
/// they are.
class Table {
 public:
  virtual ~Table() = default;
  /// The parts by which a query may qualify its columns, outermost first: lake, schema, table.
  virtual const std::vector<std::string>& name() const = 0;
  virtual const Schema& schema() const = 0;

  /// Estimates the number of rows without reading any, or returns nothing if that is not possible.
  virtual std::optional<int64_t> EstimateRows() const { return std::nullopt; }
  /// The most distinct values that a column can have, as far as its statistics tell.
  virtual std::optional<double> CountPossibleValues(size_t /*column*/) const { return std::nullopt; }
  /// Whether an engine has computed these rows and keeps them, in which case their number is exact.
  virtual bool is_materialized() const { return false; }
  /// Tells an engine how to scan the table; see engine/table_storage.h. A table without stored rows fills in nothing.
  virtual void DescribeStorage(engine::TableStorage& /*storage*/) const {}
};
using TablePtr = std::shared_ptr<const Table>;

/// A table that queries can be bound over, and that no engine can scan.
class SchemaOnlyTable final : public Table {
 public:
  SchemaOnlyTable(std::vector<std::string> name, Schema schema) : name_(std::move(name)), schema_(std::move(schema)) {}
  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }

 private:
  std::vector<std::string> name_;
  Schema schema_;
};

}  // namespace mlv::plan
