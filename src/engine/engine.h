#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/mismatch_action.h"
#include "base/thresholds.h"
#include "base/value.h"
#include "delta/actions.h"
#include "engine/write_target.h"
#include "plan/plan.h"

namespace mlv::engine {

/// A plan to run, with what it needs from its run.
struct Query {
  plan::PlanPtr plan;
  /// What current_timestamp and current_date read, in microseconds since 1970.
  int64_t clock_micros = 0;
  /// Whether the query is a step of an increment. Steps mostly have few rows, so the interpreter tries them first.
  bool is_step = false;
};

/// A rule that is tested on each row while the rows are written. A result that is not TRUE violates it.
struct RowCheck {
  plan::ExpressionPtr predicate;  // The condition, over the query's columns.
  MismatchAction action = MismatchAction::kFail;
};

/// Returns an expression that says whether a row violates the check. It is never NULL.
inline plan::ExpressionPtr Violates(const RowCheck& check) { return plan::MakeIsNotTrue(check.predicate); }

inline constexpr int64_t kSampleRows = 100;
inline constexpr size_t kExampleRows = 5;

struct CheckOutcome {
  int64_t violations = 0;
  std::vector<Row> examples;  // A few violating rows, if the check's action is FAIL.
};

/// A query's result that an engine keeps for as long as this object lives, so that later queries can scan it.
class HeldTable : public plan::Table {
 public:
  virtual int64_t row_count() const = 0;
  std::optional<int64_t> EstimateRows() const final { return row_count(); }
  bool is_materialized() const final { return true; }
  /// Whether its columns can be read in this process, without running a query on the engine.
  virtual bool is_readable_locally() const { return false; }
};

/// The files that Engine::Write made, and what its checks found.
struct WriteResult {
  /// The new data files. Empty if `failed` is set, or if no row was kept.
  std::vector<delta::AddFile> files;
  int64_t rows_processed = 0;
  /// The number of rows that violate a DROP check.
  int64_t rows_dropped = 0;
  int64_t rows_written = 0;
  /// Whether a FAIL check was violated. The counts still cover every row.
  bool failed = false;
  std::vector<CheckOutcome> checks;
  /// Up to kSampleRows violating rows for each FAIL check. A row that violates several checks appears once.
  std::vector<Row> failed_rows;
  /// The rows that were dropped, with all columns of the query. Null if the engine has not kept them.
  std::shared_ptr<const HeldTable> dropped;
};

/// Computes rows and writes data files; it never commits. Several threads may use one engine at once.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Passes on the rows as they are produced.
  virtual void Stream(const Query& query, const std::function<void(const Row&)>& consume) = 0;

  /// Writes the query's rows as new data files. The query has the target's columns, and then any that only the checks
  /// read. An error leaves no file behind.
  virtual WriteResult Write(const Query& query, const std::vector<RowCheck>& checks, const WriteTarget& target) = 0;

  /// Computes the rows, in any order, and keeps them.
  virtual std::shared_ptr<const HeldTable> Hold(const Query& query) = 0;

  /// Returns "embedded" or "spark".
  virtual std::string_view Name() const = 0;

  /// Names a function in a repeatable plan whose result may still vary on this engine. Returns "" if there is none.
  virtual std::string FindUnrepeatable(const plan::PlanPtr& /*plan*/) const { return {}; }

  /// Whether the engine has the functions that store and merge an aggregate's partial results.
  virtual bool MergesAggregates() const { return false; }

  /// Returns a text that changes whenever this program or its libraries may change a result, or how a tie is settled.
  virtual std::string Version() const = 0;
  /// Returns Version, followed by the version of the cluster if there is one. It may have to connect to the cluster.
  virtual std::string FullVersion() { return Version(); }

  virtual const Thresholds& thresholds() const = 0;

  /// Samples how many of the query's rows share a row's `key`, on average. Returns 1 if the engine cannot measure that.
  virtual double MeasureRowsPerKey(const Query& /*query*/, const plan::Expressions& /*key*/) { return 1; }

  /// The query in the engine's own SQL, for people to read.
  virtual std::string Explain(const Query& query) = 0;

  std::vector<Row> Collect(const Query& query) {
    std::vector<Row> rows;
    Stream(query, [&](const Row& row) { rows.push_back(row); });
    return rows;
  }
};

}  // namespace mlv::engine
