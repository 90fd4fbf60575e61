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
  /// The test's name, which is unique for its view within its file. A bare query is named after its file.
  std::string name;
  ast::Test syntax;
  std::shared_ptr<const SourceFile> file;
  /// The session as the file's earlier USE and SET statements left it.
  statements::SessionState session;
  /// The view under test. A data test has none.
  std::optional<lake::ObjectName> view;
  /// The objects that selectors are matched against: a unit test's view, or everything that a data test's query names.
  std::set<lake::ObjectName> subjects;

  size_t line() const { return LineOf(syntax.position); }
  size_t LineOf(Position position) const;
  TimeZone zone() const { return TimeZone::Get(session.settings.time_zone); }
  /// Adds the file and line to an error. An error without a position is pointed at the test.
  Error Locate(Error error) const;
};

/// Makes the kInvalidProject error for a test that does not fit the project.
Error TestError(std::string message, Position position, std::string hint = {});

/// Reads tests/**/*.sql. A statement that cannot be read adds to `errors`, and the others are still read. `lake` only
/// resolves names.
std::vector<Test> ReadTests(const Project& project, lake::Lake& lake, std::vector<Error>& errors);

}  // namespace mlv::project::testing
