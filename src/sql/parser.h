#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "sql/statement.h"

// Parses Spark SQL text into syntax trees. A tree holds no reference to the text, and every Error thrown here already
// has its line and column. Each Parse function requires the whole text to be one construct.
namespace mlv::sql {

/// Parses a query, which may end with semicolons, or the stored text of a function.
ast::QueryPtr ParseQuery(std::string_view text);
/// Whether the stored query of a plain view is the definition of a function; see ast::Function.
bool IsFunctionText(std::string_view text);
/// Returns the name of the plain view in which the function called `written` is stored.
ast::QualifiedName NameOfFunction(ast::QualifiedName written);
/// Parses like ParseQuery, except that a query in unsupported syntax gets an ast::UnparsedQuery body instead of an
/// error.
ast::QueryPtr ParseViewQuery(std::string_view text);
ast::ExpressionPtr ParseExpression(std::string_view text);
ast::Rule ParseRule(std::string_view text);
/// Parses the text that ast::Flow::body covers.
ast::Flow ParseFlow(std::string_view body, bool is_auto_cdc);
/// Parses the trigger of a schedule, such as "EVERY 15 MINUTES".
Trigger ParseTrigger(std::string_view text);
DataType ParseDataType(std::string_view text);
/// Parses a column's type. Unlike ParseDataType, it keeps CHAR(n) and VARCHAR(n) instead of making them STRING.
DataType ParseDeclaredType(std::string_view text);
/// Parses a list of fields, written "a INT, b STRING NOT NULL" or "STRUCT<a: INT, b: STRING>".
Schema ParseSchema(std::string_view text);
/// Parses a name such as "schema.table", whose parts may be in backticks.
ast::QualifiedName ParseName(std::string_view text);

/// Statements separated by semicolons, read one at a time, so that those before a faulty one can run.
class Script {
 public:
  /// `text` must outlive the script. `origin`, such as a file's name, appears in errors.
  /// The first statement starts at `offset`.
  explicit Script(std::string_view text, std::string origin = {}, size_t offset = 0);

  /// Parses the next statement that is not empty, or returns nothing at the end. Positions count from the text's start.
  std::optional<ast::Statement> Next();
  /// The offset at which the next statement starts. It also advances past a statement with a syntax error.
  size_t offset() const { return offset_; }

 private:
  std::string_view text_;
  std::string origin_;
  size_t offset_ = 0;
};

/// Splits a script after each semicolon token, without parsing it. If a quote or comment is never closed, the rest of
/// the script is one part.
std::vector<Position> SplitStatements(std::string_view text);

/// Whether the SQL may put the names of columns or fields into its result values, as to_json does.
bool TurnsNamesIntoValues(std::string_view text);

/// Normalises SQL, so that texts which differ only in comments, layout or insignificant letter case become equal. The
/// case of column names and aliases counts as insignificant, unless `keeps_case` is set.
std::string CanonicalSql(std::string_view text, bool keeps_case = false);

/// Whether the last token is a semicolon and no quote or comment is open, so that a shell can run what was typed.
bool EndsStatement(std::string_view text);

}  // namespace mlv::sql
