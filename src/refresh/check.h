#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/day_watch.h"
#include "refresh/compute.h"

// The third step of a refresh.
namespace mlv::refresh {

struct Warning {
  std::string text;
  /// The warning's text without any values from rows. Only this form may be stored, logged or sent.
  std::string without_values = text;
};

/// The outcome of checking a view's staged rows against its constraints.
struct Quality {
  /// The error that fails the refresh, if a rule was broken. The counts below then cover only what had been checked.
  std::optional<Error> failure;
  int64_t rows_processed = 0;
  int64_t rows_dropped = 0;
  /// The constraints that this refresh found violated, in the order of the definition.
  std::vector<lake::Violations> violations;
  /// The totals of the whole view, as the commit will leave it.
  lake::StandingTotals standing;
  /// The files that hold all the view's rejected rows. Unset for a sensitive view that rejects rows but may not keep
  /// them.
  std::optional<std::vector<lake::StateFile>> rejects;
  std::vector<Warning> warnings;
};

/// The view's new rows, with all that the commit must record about them.
struct CheckedRows {
  StagedRows rows;
  Quality quality;
  /// Set if the rows took today's date for a time of day in some text: the instant at which that day ends.
  std::optional<int64_t> valid_until_micros;
};

/// Counts violations of the row constraints, evaluates the whole-view rules and the hints, and stages the rejected
/// rows. If the refresh must fail, it stores a sample of the offending rows. `watch` must have been started
/// before the rows were computed.
CheckedRows Check(const RefreshPlan& plan, StagedRows rows, const kernels::DayWatch& watch);

std::vector<lake::RuleAction> ActionsOf(const lake::Definition& definition);

}  // namespace mlv::refresh
