#pragma once

#include <vector>

#include "lake/graph.h"
#include "project/testing/test_files.h"

namespace mlv::project::testing {

struct Inputs {
  /// The name in each GIVEN clause. GIVEN FILES has the name of the view under test.
  std::vector<lake::ObjectName> given;
  /// The views between the given ones and the view under test, in dependency order.
  std::vector<lake::ObjectName> between;
  /// Missing, repeated and unused inputs, with positions in the test's file.
  std::vector<Error> errors;
};

/// Follows the sources of a unit test's view up to the given inputs. A missing input and an unused GIVEN are both
/// errors, since either would let a test pass for the wrong reason. Throws kCycle.
Inputs MatchInputs(const Test& test, const Project& project, const lake::Graph& outline);

}  // namespace mlv::project::testing
