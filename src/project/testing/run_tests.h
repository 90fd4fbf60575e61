#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "duck/database.h"
#include "project/target.h"
#include "project/testing/result.h"

namespace mlv::project::testing {

struct TestChoice {
  std::vector<std::string> selectors;
  /// Part of the name or the file's path, in any letter case.
  std::optional<std::string> name;
  bool only_unit = false;
  bool only_data = false;
};

struct TestWatcher {
  std::function<void(const TestResult&)> on_result;
};

/// Runs the chosen tests of the project around the working folder: the unit tests, which read no lake, and then the
/// data tests. It writes to no lake. Throws kSelectedNotFound if selectors or a name choose no test.
TestRun RunTests(const TestChoice& choice, const Choice& place, const duck::DatabaseOptions& database,
                 const TestWatcher& watcher);

}  // namespace mlv::project::testing
