#pragma once

#include <string>

#include "project/testing/result.h"

// The outcome of tests, for people to read. It is all printable, and has no colour.
namespace mlv::cli {

/// Returns lines that say why a test did not pass: its errors, and each mismatch with its rows.
std::string ExplainTest(const project::testing::TestResult& test);
/// Returns a summary such as "3 passed, 1 failed".
std::string CountVerdicts(const project::testing::TestRun& run);

}  // namespace mlv::cli
