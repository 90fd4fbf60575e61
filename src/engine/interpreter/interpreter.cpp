#include "engine/interpreter/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "engine/interpreter/aggregates.h"
#include "engine/interpreter/groups.h"
#include "engine/interpreter/joins.h"
#include "engine/interpreter/ordering.h"
#include "engine/interpreter/scans.h"
#include "engine/interpreter/subqueries.h"
#include "plan/used_columns.h"

namespace mlv::engine {
namespace interpreter {
namespace {

/// One pass over a plan. There is a rule for each kind of node, which computes only the columns that are used.
class PlanRunner {
 public:
  PlanRunner(const Scans& scans, const std::unordered_set<plan::ColumnId>& used, Pass pass, size_t most_rows)
      : scans_(scans),
        used_(used),
        pass_(pass),
        arena_(most_rows),
        scalars_(arena_,
                 [this](const auto& subquery, const Rows& rows) { return subqueries_.Compute(subquery, rows); }),
        subqueries_(scalars_, used, [this](const plan::PlanPtr& plan) { return RowsOf(plan); }) {}

  /// Computes the plan's rows. The batch is valid while this object lives.
  duck::Batch Run(const plan::PlanPtr& root) {
    const Rows& rows = RowsOf(root);
    duck::Batch batch{.size = rows.count};
    for (const plan::Column& column : root->columns) {
      batch.columns.push_back(*rows.Get(column.id));
      Require(batch.columns.back().IsStoredAs(column.type));
    }
    // As in SQL, rows have at least one column.
    if (batch.columns.empty()) batch.columns.push_back(*arena_.Constant(Value(1), TypeId::kInt, rows.count));
    return batch;
  }

 private:
  const Rows& RowsOf(const plan::PlanPtr& node) {
    if (const auto known = results_.find(node.get()); known != results_.end()) return known->second;
    ThrowIfCancelled();
    Rows rows = IsTooLargeToRead(node) ? scans_.Fetch(node, pass_, arena_)
                                       : std::visit([&](const auto& kind) { return Apply(node, kind); }, node->node);
    return results_[node.get()] = std::move(rows);
  }

  /// Whether the node is a scan, or filters over one, that is too large to read here. DuckDB then runs it, and skips
  /// what it can.
  bool IsTooLargeToRead(plan::PlanPtr node) {
    while (node->As<plan::Filter>() != nullptr) node = node->inputs[0];
    if (node->As<plan::Scan>() == nullptr) return false;
    const auto [entry, is_new] = scanned_.try_emplace(node.get());
    if (is_new) entry->second = scans_.Read(node, pass_, arena_);
    return !entry->second;
  }

  /// Adds to `rows` the node's used columns from `first` on. `compute` takes a column's position less `first`.
  template <typename Compute>
  Rows WithColumns(Rows rows, const plan::Plan& node, size_t first, Compute compute) const {
    for (size_t index = first; index < node.columns.size(); ++index) {
      if (used_.contains(node.columns[index].id)) rows.columns[node.columns[index].id] = compute(index - first);
    }
    return rows;
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Scan&) const { return scanned_.at(node.get()).value(); }

  Rows Apply(const plan::PlanPtr& node, const plan::Values& values) {
    return WithColumns({.count = values.rows.size()}, *node, 0, [&](size_t index) {
      plan::Expressions cells;
      for (const plan::Expressions& row : values.rows) cells.push_back(row[index]);
      return scalars_.ComputeConstants(cells, node->columns[index].type);
    });
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Filter& filter) {
    return scalars_.Filter(filter.predicate, RowsOf(node->inputs[0]));
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Project& project) {
    const Rows& input = RowsOf(node->inputs[0]);
    return WithColumns({.count = input.count}, *node, 0,
                       [&](size_t index) { return scalars_.Compute(project.expressions[index], input); });
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Join& join) {
    Require(!join.lateral);
    return JoinRows(join.kind, RowsOf(node->inputs[0]), RowsOf(node->inputs[1]), join.condition, scalars_);
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Aggregate& aggregate) {
    Require(aggregate.grouping_sets.empty());
    const Rows& input = RowsOf(node->inputs[0]);
    const Operands keys = scalars_.Compute(aggregate.keys, input);
    const Groups groups(keys.cells, input.count);
    // An aggregate without keys gives one row even where there is no input.
    const Grouping grouping{groups.of_rows(), aggregate.keys.empty() ? 1 : groups.size()};
    return WithColumns({.count = grouping.count}, *node, 0, [&](size_t index) {
      if (index >= keys.cells.size())
        return ComputeAggregate(*aggregate.aggregates[index - keys.cells.size()], input, grouping, scalars_);
      const Cells key = arena_.Gather(keys.cells[index], groups.first_rows());
      return WithOneZero(key, keys.types[index], groups.size(), arena_);
    });
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Distinct&) {
    return Apply(node, plan::Aggregate{.keys = plan::MakeReferences(node->inputs[0]->columns)});
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Window& window) {
    const Rows& input = RowsOf(node->inputs[0]);
    return WithColumns(input, *node, node->inputs[0]->columns.size(),
                       [&](size_t index) { return ComputeWindow(*window.calls[index], input, scalars_); });
  }

  /// Supports only the generator `copies`, by which a change repeats a row as often as its weight says.
  Rows Apply(const plan::PlanPtr& node, const plan::Generate& generate) {
    Require(plan::IsCallOf(*generate.array, "copies") && !generate.outer);
    const Rows& input = RowsOf(node->inputs[0]);
    const Cells weights = scalars_.Compute(generate.array->children[0], input);
    Positions copies;
    for (uint32_t row = 0; row < input.count; ++row) {
      const auto count = static_cast<size_t>(std::max(weights->data<int32_t>()[row], 0));
      Require(!weights->IsNull(row) && copies.size() + count <= arena_.most_rows());
      copies.insert(copies.end(), count, row);
    }
    return arena_.Gather(input, copies);
  }

  Rows Apply(const plan::PlanPtr& node, const plan::SetOperation& operation) {
    Require(operation.kind == plan::SetOperator::kUnion && operation.all);
    size_t count = 0;
    for (const plan::PlanPtr& input : node->inputs) count += RowsOf(input).count;
    Require(count <= arena_.most_rows());
    return WithColumns({.count = count}, *node, 0, [&](size_t index) {
      std::vector<Arena::Piece> pieces;
      for (const plan::PlanPtr& input : node->inputs)
        pieces.push_back({RowsOf(input).Get(input->columns[index].id), RowsOf(input).count});
      return arena_.Concatenate(node->columns[index].type, pieces);
    });
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Sort& sort) {
    const Rows& input = RowsOf(node->inputs[0]);
    return arena_.Gather(input, SortRows(input, sort.keys, sort.order, scalars_));
  }

  Rows Apply(const plan::PlanPtr& node, const plan::Limit& limit) {
    Rows rows = RowsOf(node->inputs[0]);
    const size_t skipped = std::min(rows.count, static_cast<size_t>(limit.offset));
    const Positions all = FirstPositions(rows.count);
    if (skipped > 0) rows = arena_.Gather(rows, std::span(all).subspan(skipped));
    rows.count = std::min(rows.count, static_cast<size_t>(limit.count.value_or(INT64_MAX)));
    return rows;
  }

  template <typename Other>
  Rows Apply(const plan::PlanPtr& /*node*/, const Other&) const {
    throw Declined();
  }

  const Scans& scans_;
  const std::unordered_set<plan::ColumnId>& used_;
  Pass pass_;
  Arena arena_;
  Scalars scalars_;
  Subqueries subqueries_;
  std::map<const plan::Plan*, std::optional<Rows>> scanned_;
  std::map<const plan::Plan*, Rows> results_;
};

}  // namespace
}  // namespace interpreter

bool Interpret(const Query& query, duck::Database& database, ScanCache& cache,
               const std::function<void(const duck::Batch&)>& consume) {
  using interpreter::Pass;
  const Stopwatch stopwatch;
  const auto most_rows = static_cast<size_t>(database.options().thresholds.interpreted_rows);
  const std::unordered_set<plan::ColumnId> used = plan::UsedColumns(query.plan);
  const interpreter::Scans scans(query, used, database, cache);
  interpreter::PlanRunner runner(scans, used, Pass::kRealRun, most_rows);
  duck::Batch rows;
  try {
    interpreter::PlanRunner(scans, used, Pass::kDryRun, most_rows).Run(query.plan);
    rows = runner.Run(query.plan);
  } catch (const interpreter::Declined&) {
    return false;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return false;
  }
  if (duck::IsTracing()) duck::Trace(stopwatch.ElapsedMillis(), fmt::format("-- interpreted, {} rows", rows.size));
  consume(rows);
  return true;
}

}  // namespace mlv::engine
