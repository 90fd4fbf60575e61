#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/project.h"
#include "sql/test_script.h"

namespace mlv::project::testing {

struct Test {
  /// No other in its file has the same name and view. A bare query is called after its file.
  std::string name;
  ast::Test syntax;
  std::shared_ptr<const SourceFile> file;
  /// As the USE and SET statements before it in its file left it.
  statements::SessionState session;
  /// The view under test. A data test has none.
  std::optional<lake::ObjectName> view;
  /// What selectors choose it by: its view, or all that its query names.
  std::set<lake::ObjectName> subjects;

  size_t line() const { return LineOf(syntax.position); }
  size_t LineOf(Position position) const;
  TimeZone zone() const { return TimeZone::Get(session.settings.time_zone); }
  /// The error with its file and line. One without a position points at the test.
  Error Locate(Error error) const;
};

/// For a test that does not fit the project.
Error TestError(std::string message, Position position, std::string hint = {});

/// Reads tests/**/*.sql. A statement that cannot be read adds to `errors`, and the others are still read. The lake only
/// tells what names mean.
std::vector<Test> ReadTests(const Project& project, lake::Lake& lake, std::vector<Error>& errors);

}  // namespace mlv::project::testing
