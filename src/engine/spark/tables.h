#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "delta/statistics.h"
#include "engine/engine.h"
#include "engine/table_storage.h"
#include "plan/volatility.h"

// The kinds of table that only Spark can scan.
namespace mlv::engine::spark {

/// A Parquet file that Spark has written.
struct WrittenFile {
  storage::Place place;
  int64_t size = 0;
  /// The values in the names of the "key=value" folders above the file, outermost first.
  std::vector<std::string> keys;
  delta::FileStatistics statistics;
};

/// A result in Parquet files, whose columns are c0, c1 and so on. Unlike Spark's cache, they outlast a worker.
class HeldFiles final : public HeldTable {
 public:
  HeldFiles(Schema schema, std::vector<WrittenFile> files, std::shared_ptr<const void> folder)
      : schema_(std::move(schema)), files_(std::move(files)), folder_(std::move(folder)) {}

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }
  const std::vector<WrittenFile>& files() const { return files_; }

  int64_t row_count() const override {
    int64_t rows = 0;
    for (const WrittenFile& file : files_) rows += file.statistics.row_count.value_or(0);
    return rows;
  }

  bool is_readable_locally() const override {
    constexpr int64_t kMostBytes = int64_t{8} << 20U;
    constexpr int64_t kMostRows = 200'000;
    int64_t bytes = 0;
    for (const WrittenFile& file : files_) bytes += file.size;
    const bool is_encoded =
        std::ranges::any_of(schema_, [](const Field& column) { return column.type.Contains(TypeId::kVariant); });
    return !is_encoded && !schema_.empty() && !files_.empty() && bytes <= kMostBytes && row_count() <= kMostRows;
  }

 private:
  std::vector<std::string> name_{"held"};
  Schema schema_;
  std::vector<WrittenFile> files_;
  std::shared_ptr<const void> folder_;
};

/// A query that the binder refuses, which Spark is given as text.
struct QueryText {
  std::string sql;
  /// The tables that the query names, each with its plan. They are written as common table expressions.
  std::vector<std::pair<std::string, plan::PlanPtr>> sources;
  /// See Job::functions.
  std::string functions;
};

/// The result of a QueryText, as a table of a plan.
class TextTable final : public plan::Table {
 public:
  TextTable(QueryText query, Schema schema, plan::Volatility volatility)
      : query_(std::move(query)), schema_(std::move(schema)), volatility_(volatility) {}

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }
  const QueryText& query() const { return query_; }
  plan::Volatility volatility() const { return volatility_; }

 private:
  std::vector<std::string> name_{"query"};
  QueryText query_;
  Schema schema_;
  plan::Volatility volatility_;
};

}  // namespace mlv::engine::spark
