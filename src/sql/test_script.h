#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sql/statement.h"

// The syntax of a project's test files.
namespace mlv::ast {

struct TestColumn {
  Identifier name;
  std::optional<DataType> type;
};

/// `[(column [type], ...)] query`, or `NO ROWS` in place of the query.
struct TestRows {
  std::vector<TestColumn> columns;
  /// The query that gives the rows, or null for NO ROWS.
  QueryPtr query;
};

/// `GIVEN input rows`.
struct Given {
  QualifiedName input;
  TestRows rows;
};

enum class Expected : uint8_t { kRows, kRejects, kWarning, kNoWarnings, kFailure, kError };

struct Expectation {
  Expected kind = Expected::kRows;
  /// The name of the rule that the expectation is about, if any. For kError it is the name of an error code.
  std::optional<Identifier> name;
  TestRows rows;
  Position position;

  bool expects_failure() const { return kind == Expected::kFailure || kind == Expected::kError; }
};

/// `OF view [AT 'time'] GIVEN ... EXPECT ...`.
struct UnitTest {
  QualifiedName view;
  std::optional<Identifier> clock;
  /// Set by WITHOUT RULES.
  bool ignores_rules = false;
  std::vector<Given> inputs;
  /// The EXPECT clauses, of which there is at least one. Either all of them expect a failure, or none does.
  std::vector<Expectation> expectations;
};

struct Test {
  /// The test's name. Empty for a query that stands in the file without TEST.
  std::string name;
  /// A unit test, or the query of a data test.
  std::variant<UnitTest, QueryPtr> body;
  Position position;
};

}  // namespace mlv::ast

namespace mlv::sql {

/// Reads a test file one test or statement at a time, like Script. Its errors have a position, but no line and column.
class TestScript {
 public:
  /// `text` must outlive the script.
  explicit TestScript(std::string_view text) : text_(text) {}

  /// Parses the next test or statement, or returns nothing at the end. A bare query is returned as a test.
  std::optional<std::variant<ast::Test, ast::Statement>> Next();
  /// The offset at which the next test or statement starts. It also advances past one with a syntax error.
  size_t offset() const { return offset_; }

 private:
  std::string_view text_;
  size_t offset_ = 0;
};

}  // namespace mlv::sql
