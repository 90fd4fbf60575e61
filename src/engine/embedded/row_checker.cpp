#include "engine/embedded/row_checker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "duck/shared_objects.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/sql/expression_writer.h"
#include "engine/embedded/sql/plan_writer.h"
#include "kernels/registry.h"

namespace mlv::engine {

RowChecker::RowChecker(const std::vector<RowCheck>& checks, duck::Database& database)
    : checks_(checks), database_(database) {
  violations_.checks.resize(checks.size());
}

Query RowChecker::WithResults(const Query& query) {
  dropped_ = std::make_shared<duck::RowBuffer>(plan::SchemaOf(*query.plan));
  plan::Expressions predicates;
  plan::Columns results;
  for (const RowCheck& check : checks_) {
    predicates.push_back(check.predicate);
    results.push_back(plan::NewColumn("passes", TypeId::kBoolean));
  }
  return {.plan = plan::MakeExtension(query.plan, predicates, results), .clock_micros = query.clock_micros};
}

std::string RowChecker::WriteCheckedQuery(const Query& query) {
  const Query tested = WithResults(query);
  std::vector<std::string> passes{"TRUE"};
  for (const plan::Column& result : std::span(tested.plan->columns).last(checks_.size()))
    passes.push_back(ColumnName(result.id));
  const int64_t number = database_.objects().Lend(shared_from_this());
  const auto find = [&objects = database_.objects()](const duck::Batch& rows) {
    return objects.Get<RowChecker>(rows.columns[0].data<int64_t>()[0]);
  };
  std::vector<std::string> arguments{std::to_string(number)};
  std::vector<DataType> types{TypeId::kLong};
  for (const plan::Column& column : tested.plan->columns) {
    arguments.push_back(ColumnName(column.id));
    types.push_back(column.type);
  }
  const std::string count_violating = kernels::FunctionNameFor("count_violating", types);
  database_.Register(
      {.name = count_violating,
       .parameters = types,
       .result = TypeId::kBoolean,
       .is_volatile = true,
       .body = [find](const duck::Batch& rows, duck::Vector& keep) { find(rows)->CountViolating(rows, keep); }});
  database_.Register(
      {.name = "mlv_count_passing",
       .parameters = {TypeId::kLong},
       .result = TypeId::kBoolean,
       .is_volatile = true,
       .body = [find](const duck::Batch& rows, duck::Vector& keep) { find(rows)->CountPassing(rows, keep); }});
  // The counting is in a projection: DuckDB would move a filter below joins, or reorder its terms.
  return fmt::format(
      "SELECT * FROM (SELECT *, CASE WHEN {} THEN mlv_count_passing({}) ELSE {}({}) END AS keep FROM ({})) WHERE keep",
      fmt::join(passes, " AND "), number, count_violating, fmt::join(arguments, ", "), WriteQuery(tested, database_));
}

void RowChecker::CountPassing(const duck::Batch& arguments, const duck::Vector& keep) {
  rows_passing_ += static_cast<int64_t>(arguments.size);
  std::fill_n(keep.data<bool>(), arguments.size, !failed_);
}

void RowChecker::CountViolating(const duck::Batch& arguments, const duck::Vector& keep) {
  std::fill_n(keep.data<bool>(), arguments.size, false);
  const duck::Batch rows{.size = arguments.size, .columns = {arguments.columns.begin() + 1, arguments.columns.end()}};
  for (const uint32_t row : CheckRows(rows)) keep.data<bool>()[row] = true;
}

std::vector<uint32_t> RowChecker::CheckRows(const duck::Batch& rows) {
  const std::scoped_lock lock(mutex_);
  violations_.rows_processed += static_cast<int64_t>(rows.size);
  std::vector<uint32_t> kept;
  std::vector<uint32_t> dropped;
  for (uint32_t row = 0; row < rows.size; ++row) (CountViolationsOfRow(rows, row) ? dropped : kept).push_back(row);
  violations_.rows_dropped += std::ssize(dropped);
  KeepDropped(rows, dropped);
  if (failed_) kept.clear();
  return kept;
}

void RowChecker::KeepDropped(const duck::Batch& rows, std::span<const uint32_t> positions) {
  if (!dropped_) return;
  dropped_->Append(rows, positions);
  // The alternative is to run the whole query again, so this may take more memory than other held rows.
  constexpr int64_t kBuffers = 8;
  if (std::cmp_greater(dropped_->bytes(), kBuffers * database_.options().thresholds.buffered_bytes)) dropped_.reset();
}

bool RowChecker::CountViolationsOfRow(const duck::Batch& rows, size_t row) {
  const size_t width = rows.columns.size() - checks_.size();
  bool is_dropped = false;
  bool is_sampled = false;
  for (size_t index = 0; index < checks_.size(); ++index) {
    const duck::Vector& passes = rows.columns[width + index];
    if (!passes.IsNull(row) && passes.data<bool>()[row]) continue;
    CheckOutcome& outcome = violations_.checks[index];
    ++outcome.violations;
    is_dropped = is_dropped || checks_[index].action == MismatchAction::kDrop;
    if (checks_[index].action != MismatchAction::kFail || outcome.violations > kSampleRows) continue;
    failed_ = true;
    if (!std::exchange(is_sampled, true)) {
      violations_.failed_rows.emplace_back(rows.GetRow(row)).resize(width);
    }
    if (outcome.examples.size() < kExampleRows) outcome.examples.push_back(violations_.failed_rows.back());
  }
  return is_dropped;
}

WriteResult RowChecker::Result() const {
  WriteResult result = violations_;
  result.failed = failed_;
  if (dropped_ && dropped_->row_count() > 0) result.dropped = std::make_shared<MemoryTable>(database_, dropped_);
  result.rows_processed += rows_passing_;
  result.rows_written = result.failed ? 0 : result.rows_processed - result.rows_dropped;
  return result;
}

}  // namespace mlv::engine
