#pragma once

#include <string>

#include "project/testing/result.h"

// The outcome of tests, for programs to read. Scripts depend on these shapes: add to them, and change nothing.
namespace mlv::cli {

std::string TestRunJson(const project::testing::TestRun& run);
/// Returns JUnit XML, with a suite for each file. A statement that could not be read becomes a case with an error.
std::string TestRunXml(const project::testing::TestRun& run);

}  // namespace mlv::cli
