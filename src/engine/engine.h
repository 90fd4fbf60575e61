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

struct Query {
  plan::PlanPtr plan;
  /// What current_timestamp and current_date read, in microseconds since 1970.
  int64_t clock_micros = 0;
  /// It is one of the steps of an increment, which as a rule have few rows.
  bool is_step = false;
};

/// A rule that is tested on each row while the rows are written. A result that is not TRUE violates it.
struct RowCheck {
  plan::ExpressionPtr predicate;  // Over the query's columns.
  MismatchAction action = MismatchAction::kFail;
};

/// TRUE or FALSE: whether a row violates the check.
inline plan::ExpressionPtr Violates(const RowCheck& check) { return plan::MakeIsNotTrue(check.predicate); }

inline constexpr int64_t kSampleRows = 100;
inline constexpr size_t kExampleRows = 5;

struct CheckOutcome {
  int64_t violations = 0;
  std::vector<Row> examples;  // A few violating rows, for a check that fails.
};

/// Rows that an engine keeps for as long as this lives, to scan in its later queries.
class HeldTable : public plan::Table {
 public:
  virtual int64_t row_count() const = 0;
  std::optional<int64_t> EstimateRows() const final { return row_count(); }
  bool is_materialized() const final { return true; }
  /// Whether reading some of its columns as they are takes no query.
  virtual bool is_at_hand() const { return false; }
};

struct WriteResult {
  /// None when `failed`, or when no row was kept.
  std::vector<delta::AddFile> files;
  int64_t rows_processed = 0;
  /// Rows that violate a check which drops.
  int64_t rows_dropped = 0;
  int64_t rows_written = 0;
  /// A check that fails was violated. The counts still cover every row.
  bool failed = false;
  std::vector<CheckOutcome> checks;
  /// Up to kSampleRows for each check that fails. A row that violates several is here once.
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

  /// Writes the rows as new data files. They have the target's columns, and then any that only the checks read. On an
  /// error it leaves no file behind.
  virtual WriteResult Write(const Query& query, const std::vector<RowCheck>& checks, const WriteTarget& target) = 0;

  /// Computes the rows, in any order, and keeps them.
  virtual std::shared_ptr<const HeldTable> Hold(const Query& query) = 0;

  /// "embedded" or "spark".
  virtual std::string_view Name() const = 0;

  /// A function in a repeatable plan that this engine may still not compute alike twice; empty if there is none.
  virtual std::string FindUnrepeatable(const plan::PlanPtr& /*plan*/) const { return {}; }

  /// Whether it has the functions that keep an aggregate's partial results.
  virtual bool MergesAggregates() const { return false; }

  /// Changes with anything in this program or its libraries that may change a result, or how a tie is settled.
  virtual std::string Version() const = 0;
  /// Version, and then that of the cluster which computes the rows, if there is one. It may have to start it.
  virtual std::string FullVersion() { return Version(); }

  virtual const Thresholds& thresholds() const = 0;

  /// How many of the query's rows share a row's `key`, on average, by a sample. 1 if the engine does not measure that.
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
