#pragma once

#include "lake/fwd.h"
#include "project/testing/result.h"
#include "project/testing/test_files.h"

namespace mlv::project::testing {

/// Runs the test's query, and adds a mismatch to `result` if it returns rows. Their values are withheld if the query
/// reads a sensitive view. Throws if the query fails.
void RunDataTest(const Test& test, lake::Catalog& catalog, TestResult& result);

}  // namespace mlv::project::testing
