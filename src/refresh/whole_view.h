#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/run.h"
#include "view/binding.h"
#include "write/staged_commit.h"

// Judges the rules on a whole view, over the rows that a commit is about to publish.
namespace mlv::refresh {

/// A view as a commit would leave it.
class StagedView {
 public:
  /// `added` are the files with its new rows.
  StagedView(write::StagedCommit& commit, const view::BoundView& view, std::vector<delta::AddFile> added);

  /// These plans have the view's columns.
  plan::PlanPtr AllRows() const;
  plan::PlanPtr AddedRows() const;
  bool has_added_rows() const { return !added_.empty(); }

  /// Each value of the key that several rows have, and then their number. With `of_added_rows`, only values that occur
  /// in an added row.
  plan::PlanPtr RepeatedKeys(const plan::Columns& key, bool of_added_rows) const;

 private:
  lake::Lake* lake_;
  plan::Columns columns_;
  delta::SnapshotPtr staged_;
  std::vector<delta::AddFile> added_;
};

struct Judgement {
  int64_t violations = 0;
  /// For a message, such as "3 rows share their key with another". It shows no value.
  std::string fault;
  /// Values that may follow it.
  std::string evidence;
  /// The rows that break the rule, where single rows do.
  plan::PlanPtr rows;
};

struct Judge {
  engine::Engine& engine;
  const StagedView& view;
  const lake::StandingTotals& totals;
  const plan::Settings& settings;
  int64_t clock_micros = 0;
  /// Whether the rule is known to hold for the rows that were there before, among themselves.
  bool held_before = false;

  Judgement operator()(const view::UniqueKey& key) const;
  Judgement operator()(const view::ForeignKey& key) const;
  Judgement operator()(const plan::BoundCheck& check) const;
  Judgement operator()(const ast::DropLimitRule& limit) const;
};

}  // namespace mlv::refresh
