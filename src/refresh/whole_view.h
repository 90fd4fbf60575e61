#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/run.h"
#include "view/binding.h"
#include "write/staged_commit.h"

// Evaluates the rules and hints on a whole view, over the rows that a commit is about to publish.
namespace mlv::refresh {

/// A view as a commit would leave it.
class StagedView {
 public:
  /// `added` are the files that hold the view's new rows.
  StagedView(write::StagedCommit& commit, const view::BoundView& view, std::vector<delta::AddFile> added);

  /// Both scans have the view's columns.
  plan::PlanPtr AllRows() const;
  plan::PlanPtr AddedRows() const;
  bool has_added_rows() const { return !added_.empty(); }

  /// Returns each key that several rows share, followed by their count. With `of_added_rows`, it may leave out keys
  /// that occur in no added row.
  plan::PlanPtr RepeatedKeys(const plan::Columns& key, bool of_added_rows) const;

 private:
  lake::Lake* lake_;
  plan::Columns columns_;
  delta::SnapshotPtr staged_;
  std::vector<delta::AddFile> added_;
};

/// The outcome of evaluating one rule on the whole view.
struct Judgement {
  int64_t violations = 0;
  /// The violation in words, such as "3 rows share their key with another". It shows no values.
  std::string fault;
  /// Example values that may follow `fault` in a message.
  std::string evidence;
  /// The rows that break the rule. Null if no single row is to blame.
  plan::PlanPtr rows;
};

/// A visitor that evaluates each kind of view::ViewRule.
struct Judge {
  engine::Engine& engine;
  const StagedView& view;
  const lake::StandingTotals& totals;
  const plan::Settings& settings;
  int64_t clock_micros = 0;
  /// Whether the rule is known to hold among the rows that were stored before this refresh.
  bool held_before = false;

  Judgement operator()(const view::UniqueKey& key) const;
  Judgement operator()(const view::ForeignKey& key) const;
  Judgement operator()(const plan::BoundCheck& check) const;
  Judgement operator()(const ast::DropLimitRule& limit) const;
};

/// Returns a kHintViolation if two rows of the staged view agree in the columns of a REFRESH_HINT. Only keys that occur
/// in the `added` files are checked.
std::optional<Error> FindFalseHint(write::StagedCommit& commit, const view::BoundView& view,
                                   const lake::ObjectName& name, const std::vector<delta::AddFile>& added);

}  // namespace mlv::refresh
