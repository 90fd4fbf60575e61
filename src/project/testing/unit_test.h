#pragma once

#include "lake/graph.h"
#include "project/testing/result.h"
#include "project/testing/shapes.h"
#include "project/testing/test_files.h"

namespace mlv::project::testing {

/// The state that the unit tests on one thread share.
struct UnitTestContext {
  const Project& project;
  const lake::Graph& outline;
  lake::Lake& scratch;
  ShapeFinder shapes{project, outline, scratch};
};

/// Runs a unit test, and adds its mismatches and errors to `result`. Throws an error that prevents any further check.
void RunUnitTest(const Test& test, UnitTestContext& context, TestResult& result);

}  // namespace mlv::project::testing
