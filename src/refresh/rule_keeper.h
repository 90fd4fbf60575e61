#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "incremental/change.h"
#include "lake/record.h"
#include "lake/staged_commit.h"
#include "lake/view_binding.h"
#include "refresh/whole_view.h"

namespace mlv::refresh {

/// Enforces a view's constraints during one update, and accounts for the rows that break them: in the counts of the
/// refresh, in the view's standing totals, and in its rejected rows. All that it is given must outlive it.
class RuleKeeper {
 public:
  /// The commit must have its metadata. The totals start from those of `earlier`, or for a rebuild from nothing.
  RuleKeeper(lake::StagedCommit& commit, const lake::BoundView& view, int64_t clock_micros, lake::ViewResult& result,
             const lake::Record* earlier = nullptr);

  /// Counts the rows that came. Throws kConstraintViolation, with the counts in the result and a sample on record.
  void CountWritten(const engine::WriteResult& written);
  /// Takes the net change of the view's plan, once its insertions are counted. Discounts the rows that went, and
  /// brings the rejected rows up to date.
  void Follow(const incremental::Change& change);
  /// Judges the rules on the whole view, once its rows are staged, and throws as CountWritten does. `changed` are the
  /// tables that foreign keys must not take for granted.
  void JudgeView(const std::vector<delta::AddFile>& added, const std::set<plan::TablePtr>& changed = {});

  /// For the record.
  std::optional<std::vector<lake::SideFile>> rejects() const;

 private:
  /// A rule that fails the refresh. Only the examples, which continue the sentence, hold values of rows.
  struct Fault {
    std::string statement;
    std::string examples;
  };

  /// Gives how many of them had been dropped.
  int64_t DiscountDeleted(const incremental::Change& change);
  bool HeldBefore(const lake::ViewRule& rule, const std::set<plan::TablePtr>& changed) const;
  plan::PlanPtr SampleOf(const lake::ViewRule& rule, const Judgement& judgement) const;
  std::vector<lake::Violations> ByName(const std::vector<int64_t>& counts) const;
  lake::StandingTotals Totals() const;
  std::string Subject(size_t constraint) const;
  [[noreturn]] void Fail(const std::vector<Fault>& faults, const std::vector<plan::PlanPtr>& samples,
                         std::string_view remedy);

  lake::StagedCommit* commit_;
  const lake::BoundView* view_;
  int64_t clock_micros_;
  lake::ViewResult* result_;
  /// As this commit leaves the view. The result stays sensitive through an OR REPLACE that makes it an ordinary one.
  bool is_sensitive_;
  bool is_increment_;

  /// By constraint: in this refresh, and in the whole view.
  std::vector<int64_t> violations_;
  std::vector<int64_t> standing_violations_;
  int64_t standing_rows_ = 0;
  int64_t standing_dropped_ = 0;
  std::vector<lake::SideFile> rejects_;
};

std::vector<lake::RuleAction> ActionsOf(const lake::Definition& definition);

}  // namespace mlv::refresh
