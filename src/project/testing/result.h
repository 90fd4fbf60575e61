#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time_zone.h"
#include "lake/object_name.h"
#include "project/testing/row_diff.h"

namespace mlv::project::testing {

/// One way in which the outcome is not what the test expects.
struct Mismatch {
  /// The line in the test's file.
  size_t line = 1;
  /// What differs. It starts in lower case, and has no full stop.
  std::string message;
  RowDiff rows;
};

enum class Verdict : uint8_t {
  kPassed,
  kFailed,
  kError,    // The test itself could not be run.
  kSkipped,  // A data test, when there is no lake yet.
};

inline std::string_view VerdictName(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames = {"Passed", "Failed", "Error", "Skipped"};
  return kNames.at(static_cast<size_t>(verdict));
}

struct TestResult {
  std::string name;
  std::string file;
  size_t line = 1;
  /// The view under test. A data test has none.
  std::optional<lake::ObjectName> view;
  /// The time zone in which to show the test's timestamps.
  TimeZone zone;

  Verdict verdict = Verdict::kPassed;
  int64_t duration_ms = 0;
  std::vector<Mismatch> mismatches;
  /// Why the test could not be run, with file and line.
  std::vector<Error> errors;
};

struct TestRun {
  /// The errors of files and statements that could not be read, with file and line, whichever tests were chosen.
  std::vector<Error> errors;
  std::vector<TestResult> tests;
  int64_t duration_ms = 0;

  int64_t Count(Verdict verdict) const { return std::ranges::count(tests, verdict, &TestResult::verdict); }

  bool succeeded() const { return errors.empty() && Count(Verdict::kFailed) == 0 && Count(Verdict::kError) == 0; }
};

}  // namespace mlv::project::testing
