#pragma once

#include <optional>
#include <vector>

#include "lake/definition.h"
#include "lake/run.h"
#include "project/testing/result.h"
#include "sql/test_script.h"

// Compares the outcome of building a view with what a unit test expects.
namespace mlv::project::testing {

struct Outcome {
  /// The view's name and the violations of its rules, which are set even after an error.
  lake::ViewResult counts;
  std::optional<Error> error;
  Rows rows;
  /// The rejected rows, if the test asks about them. The first column lists the broken rules, and the rest are the
  /// view's.
  Rows rejects;
};

/// Throws unless the view has the rule that the expectation names, with the action that it expects.
void RequireExpectedRule(const ast::Expectation& expectation, const std::vector<lake::Constraint>& rules,
                         const lake::ObjectName& view);

/// Returns a mismatch unless the expectation is met. `rows` are the expected rows. The caller fills in the line.
std::optional<Mismatch> Judge(const ast::Expectation& expectation, const Rows& rows, const Outcome& outcome);

}  // namespace mlv::project::testing
