#include "engine/embedded/embedded_engine.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "delta/statistics.h"
#include "duck/quoting.h"
#include "engine/embedded/damaged_files.h"
#include "engine/embedded/join_order.h"
#include "engine/embedded/key_statistics.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/negative_zero.h"
#include "engine/embedded/row_checker.h"
#include "engine/embedded/sql/expression_writer.h"
#include "engine/embedded/sql/plan_writer.h"
#include "engine/files/small_files.h"
#include "engine/files/table_writer.h"
#include "engine/interpreter/interpreter.h"
#include "engine/version.h"

namespace mlv::engine {
namespace {

std::string UnderTargetNames(const std::string& select, const plan::Columns& columns, const Schema& target,
                             Dictionaries dictionaries, duck::Database& database) {
  std::vector<std::string> items;
  for (const Field& field : target) {
    std::string value = "query." + ColumnName(columns.at(items.size()).id);
    if (dictionaries == Dictionaries::kUse) value = WatchForNegativeZero(value, field.type, database);
    items.push_back(fmt::format("{} AS {}", value, duck::Identifier(field.name)));
  }
  return fmt::format("SELECT {} FROM ({}) AS query", fmt::join(items, ", "), select);
}

/// Guesses the result's size from the table that feeds it. Returns 0 if the rows are grouped or limited on the way.
int64_t GuessRows(const plan::Plan& node) {
  if (const auto* scan = node.As<plan::Scan>()) {
    return scan->table->is_materialized() ? 0 : scan->table->EstimateRows().value_or(0);
  }
  const bool shrinks = node.As<plan::Aggregate>() != nullptr || node.As<plan::Distinct>() != nullptr ||
                       node.As<plan::Limit>() != nullptr;
  return shrinks || node.inputs.empty() ? 0 : GuessRows(*node.inputs[0]);
}

/// Returns the total number of rows that the plan's leaves give, or nothing if that cannot be estimated.
std::optional<int64_t> CountInputRows(const plan::PlanPtr& plan) {
  int64_t rows = 0;
  bool is_known = true;
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (const auto* values = node->As<plan::Values>()) {
      rows += std::ssize(values->rows);
    } else if (const std::optional<int64_t> stored = scan != nullptr ? scan->table->EstimateRows() : std::nullopt) {
      rows += *stored;
    } else if (node->inputs.empty() || node->As<plan::Generate>() != nullptr) {
      is_known = false;
    }
  });
  return is_known ? std::optional(rows) : std::nullopt;
}

/// Whether the leading `columns` have the same DuckDB types as the target's columns.
bool HasTypesOf(const plan::Columns& columns, const Schema& target) {
  return std::ranges::equal(
      std::span(columns).first(target.size()), target, {},
      [](const plan::Column& column) { return duck::TypeName(column.type); },
      [](const Field& field) { return duck::TypeName(field.type); });
}

bool IsSorted(const plan::Plan& node) {
  const bool keeps_order =
      node.As<plan::Project>() != nullptr || node.As<plan::Filter>() != nullptr || node.As<plan::Limit>() != nullptr;
  return node.As<plan::Sort>() != nullptr || (keeps_order && IsSorted(*node.inputs[0]));
}

class EmbeddedEngine final : public Engine {
 public:
  explicit EmbeddedEngine(duck::Database& database) : database_(database), scan_cache_(database) {}

  void Stream(const Query& query, const std::function<void(const Row&)>& consume) override try {
    const auto pass_on = [&](const duck::Batch& batch) {
      for (size_t row = 0; row < batch.size; ++row) consume(query.plan->columns.empty() ? Row() : batch.GetRow(row));
    };
    if (!TryToInterpret(query, pass_on)) duck::Connection(database_).Stream(SqlOf(query), pass_on);
  } catch (const Error& error) {
    BlameDamagedFile(error, query.plan, database_);
    throw;
  }

  WriteResult Write(const Query& query, const std::vector<RowCheck>& checks, const WriteTarget& target) override try {
    std::optional<WriteResult> result = TryToWriteInterpreted(query, checks, target);
    return result ? *std::move(result) : WriteWithDuckDb(query, checks, target);
  } catch (const Error& error) {
    BlameDamagedFile(error, query.plan, database_);
    throw;
  }

  std::shared_ptr<const HeldTable> Hold(const Query& query) override try {
    const auto buffer = std::make_shared<duck::RowBuffer>(plan::SchemaOf(*query.plan));
    if (TryToInterpret(query, [&](const duck::Batch& batch) { buffer->Append(batch); }))
      return std::make_shared<MemoryTable>(database_, buffer);
    // Counting the rows as they come is cheaper than a LIMIT, which is one more pipeline.
    const auto* limit = query.plan->As<plan::Limit>();
    const bool takes_any = limit != nullptr && limit->offset == 0 && !IsSorted(*query.plan->inputs[0]);
    const plan::PlanPtr& rows = takes_any ? query.plan->inputs[0] : query.plan;
    const bool is_large = CountInputRows(rows).value_or(INT64_MAX) >= thresholds().skippable_rows;
    return std::make_shared<MemoryTable>(database_, SqlOf({.plan = rows, .clock_micros = query.clock_micros}),
                                         plan::SchemaOf(*query.plan),
                                         takes_any ? limit->count.value_or(INT64_MAX) : INT64_MAX, is_large);
  } catch (const Error& error) {
    BlameDamagedFile(error, query.plan, database_);
    throw;
  }

  std::string_view Name() const override { return "embedded"; }
  bool MergesAggregates() const override { return true; }

  std::string Version() const override { return ProgramVersion() + ", DuckDB " + duck::LibraryVersion(); }
  const Thresholds& thresholds() const override { return database_.options().thresholds; }

  double MeasureRowsPerKey(const Query& query, const plan::Expressions& key) override {
    constexpr int64_t kMeasuredRows = 20'000;
    const KeyProfile profile = KeyStatistics(database_, query.clock_micros, kMeasuredRows).Profile(query.plan, {key});
    return std::max(profile.rows * profile.match_chances[0], 1.0);
  }

  std::string Explain(const Query& query) override { return SqlOf(query); }

 private:
  bool TryToInterpret(const Query& query, const std::function<void(const duck::Batch&)>& consume) {
    return (query.is_step || database_.options().interprets_all) && Interpret(query, database_, scan_cache_, consume);
  }

  std::string SqlOf(const Query& query) { return WriteQuery(OrderJoins(query, database_), database_); }

  /// Writes the rows without DuckDB. Writes and returns nothing if the input is large or the interpreter declines.
  std::optional<WriteResult> TryToWriteInterpreted(const Query& query, const std::vector<RowCheck>& checks,
                                                   const WriteTarget& target) {
    if (CountInputRows(query.plan).value_or(INT64_MAX) >= thresholds().interpreted_write_rows ||
        !TakesSmallFiles(target) || !HasTypesOf(query.plan->columns, target.schema()))
      return std::nullopt;
    RowChecker checker(checks, database_);
    std::optional<WriteResult> result;
    Interpret(checker.WithResults(query), database_, scan_cache_, [&](const duck::Batch& rows) {
      const std::vector<uint32_t> kept = checker.CheckRows(rows);
      result = checker.Result();
      if (!kept.empty()) result->files = WriteBatch(rows, kept, target);
    });
    return result;
  }

  std::vector<delta::AddFile> WriteBatch(const duck::Batch& batch, std::span<const uint32_t> rows,
                                         const WriteTarget& target) {
    if (std::ssize(rows) <= thresholds().small_file_rows) {
      if (std::optional<delta::AddFile> file = WriteSmallFile(batch, rows, target)) return {*std::move(file)};
    }
    const auto buffer = std::make_shared<duck::RowBuffer>(target.schema());
    buffer->Append(batch, rows);
    return WriteWithDuckDb({.plan = plan::MakeScan(std::make_shared<MemoryTable>(database_, buffer))}, {}, target)
        .files;
  }

  WriteResult WriteWithDuckDb(const Query& query, const std::vector<RowCheck>& checks, const WriteTarget& target) try {
    return WriteWith(Dictionaries::kUse, query, checks, target);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNegativeZero) throw;
    return WriteWith(Dictionaries::kAvoid, query, checks, target);
  }

  WriteResult WriteWith(Dictionaries dictionaries, const Query& query, const std::vector<RowCheck>& checks,
                        const WriteTarget& target) {
    const auto checker = std::make_shared<RowChecker>(checks, database_);
    const std::string sql = checks.empty() ? SqlOf(query) : checker->WriteCheckedQuery(OrderJoins(query, database_));
    duck::Connection connection(database_);
    // A column seldom has more distinct values than the query has rows of input.
    std::vector<delta::AddFile> files = WriteDataFiles(
        connection, UnderTargetNames(sql, query.plan->columns, target.schema(), dictionaries, database_), target,
        {.dictionaries = dictionaries,
         .expected_rows = GuessRows(*query.plan),
         .distinct_values = CountInputRows(query.plan)});
    WriteResult result = checker->Result();
    if (checks.empty()) result.rows_processed = result.rows_written = delta::EstimateRows(files);
    if (result.failed) {
      DeleteDataFiles(target.location, files);
    } else {
      result.files = std::move(files);
    }
    return result;
  }

  duck::Database& database_;
  ScanCache scan_cache_;
};

}  // namespace

std::unique_ptr<Engine> MakeEmbeddedEngine(duck::Database& database) {
  return std::make_unique<EmbeddedEngine>(database);
}

}  // namespace mlv::engine
