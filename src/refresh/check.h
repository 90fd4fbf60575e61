#pragma once

#include <optional>
#include <string>
#include <vector>

#include "refresh/compute.h"

// The third step of a refresh.
namespace mlv::refresh {

struct Warning {
  std::string text;
  /// The text without any values of rows. Only this form may be stored, logged or sent.
  std::string without_values = text;
};

/// What a view's rules say about its staged rows.
struct Quality {
  /// Set if a rule fails the refresh. The counts then tell how far the check got.
  std::optional<Error> failure;
  int64_t rows_processed = 0;
  int64_t rows_dropped = 0;
  /// The constraints that this refresh found violated, in the order of the definition.
  std::vector<lake::Violations> violations;
  /// The totals of the whole view, as the commit will leave it.
  lake::StandingTotals standing;
  /// The files of all its rejected rows. Empty for a view that has some and may not keep them.
  std::optional<std::vector<lake::StateFile>> rejects;
  std::vector<Warning> warnings;
};

/// Counts the rows that broke the rules on rows, judges the rules on the whole view and its hints, and stages the
/// rejected rows. For a failure, it stores a sample of the rows that caused it.
Quality Check(const RefreshPlan& plan, const StagedRows& rows);

std::vector<lake::RuleAction> ActionsOf(const lake::Definition& definition);

}  // namespace mlv::refresh
