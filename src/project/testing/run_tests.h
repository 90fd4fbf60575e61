#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "duck/fwd.h"
#include "project/target.h"
#include "project/testing/result.h"

namespace mlv::project::testing {

struct TestChoice {
  std::vector<std::string> selectors;
  /// Text that a test's name or its file's path must contain, in any letter case.
  std::optional<std::string> name;
  bool only_unit = false;
  bool only_data = false;
};

struct TestWatcher {
  std::function<void(const TestResult&)> on_result;
};

/// Runs the chosen tests of the project that contains the working folder: first the unit tests, which read no lake, and
/// then the data tests. Writes to no lake. Throws kSelectedNotFound if the selectors or the name match no test.
TestRun RunTests(const TestChoice& choice, const Choice& place, const duck::DatabaseOptions& database,
                 const TestWatcher& watcher);

}  // namespace mlv::project::testing
