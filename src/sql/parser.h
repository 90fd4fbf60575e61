#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "sql/statement.h"

// Spark SQL text to syntax trees. Trees do not refer to the text, and every Error thrown here is already located.
namespace mlv::sql {

/// Each of these reads the whole text as one thing. A query may end with semicolons.
ast::QueryPtr ParseQuery(std::string_view text);
/// Whether the stored query is a function's. ParseQuery takes those too.
bool IsFunctionText(std::string_view text);
/// The name of the view that keeps the function.
ast::QualifiedName NameOfFunction(ast::QualifiedName written);
/// May give an ast::UnreadQuery.
ast::QueryPtr ParseViewQuery(std::string_view text);
ast::ExpressionPtr ParseExpression(std::string_view text);
ast::Rule ParseRule(std::string_view text);
/// Reads the text of an ast::Flow's body.
ast::Flow ParseFlow(std::string_view body, bool is_auto_cdc);
/// Such as "EVERY 15 MINUTES".
Trigger ParseTrigger(std::string_view text);
DataType ParseDataType(std::string_view text);
/// Keeps the lengths of CHAR and VARCHAR.
DataType ParseDeclaredType(std::string_view text);
/// "a INT, b STRING NOT NULL", or "STRUCT<a: INT, b: STRING>".
Schema ParseSchema(std::string_view text);
/// "schema.table", with backticks where a part needs them.
ast::QualifiedName ParseName(std::string_view text);

/// Statements separated by semicolons, read one at a time, so that those before a faulty one can run.
class Script {
 public:
  /// `text` must outlive the script. `origin`, such as a file's name, appears in errors.
  /// The first statement starts at `offset`.
  explicit Script(std::string_view text, std::string origin = {}, size_t offset = 0);

  /// The next statement that is not empty, or nothing at the end. Positions are offsets into the whole text.
  std::optional<ast::Statement> Next();
  /// Where the next statement starts, also after one with a syntax error.
  size_t offset() const { return offset_; }

 private:
  std::string_view text_;
  std::string origin_;
  size_t offset_ = 0;
};

/// The parts of a script that each end with a semicolon, or with the script. Nothing is parsed, and a quote or comment
/// that is never closed makes the rest one part.
std::vector<Position> SplitStatements(std::string_view text);

/// Whether the SQL may give rows that spell the names of columns or fields, as to_json does.
bool TurnsNamesIntoValues(std::string_view text);

/// A text that is the same for two texts of SQL which differ only in comments, layout and letter case that does not
/// matter. The case of the names that a query gives its columns is not kept.
std::string CanonicalSql(std::string_view text, bool keeps_case = false);

/// Whether the last token is a semicolon and no quote or comment is open, so that a shell can run what was typed.
bool EndsStatement(std::string_view text);

}  // namespace mlv::sql
