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
  /// Null for no rows.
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
  /// A rule, or for kError a known code.
  std::optional<Identifier> name;
  TestRows rows;
  Position position;

  bool is_of_failure() const { return kind == Expected::kFailure || kind == Expected::kError; }
};

/// `OF view [AT 'time'] GIVEN ... EXPECT ...`.
struct UnitTest {
  QualifiedName view;
  std::optional<Identifier> clock;
  /// WITHOUT RULES.
  bool ignores_rules = false;
  std::vector<Given> inputs;
  /// At least one. Either all of them are of a failure, or none is.
  std::vector<Expectation> expectations;
};

struct Test {
  /// Empty for a bare query.
  std::string name;
  /// A query is a data test.
  std::variant<UnitTest, QueryPtr> body;
  Position position;
};

}  // namespace mlv::ast

namespace mlv::sql {

/// As Script, for a text that may also hold tests. Its errors are not located.
class TestScript {
 public:
  /// `text` must outlive the script.
  explicit TestScript(std::string_view text) : text_(text) {}

  /// A query is a test, and never a statement.
  std::optional<std::variant<ast::Test, ast::Statement>> Next();
  /// Where the next one starts, also after one with a syntax error.
  size_t offset() const { return offset_; }

 private:
  std::string_view text_;
  size_t offset_ = 0;
};

}  // namespace mlv::sql
