#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/object.h"
#include "sql/lexer.h"
#include "sql/statement.h"
#include "statements/context.h"

// Small changes to SQL that leave the rest of its text as it was written.
namespace mlv::exchange {

/// Returns the tokens of `sql`, which point into it. They stop before a quote or comment that is never closed.
std::vector<sql::Token> TokensOf(std::string_view sql);

/// Names joined by dots, as in `a.b.c`.
struct DottedName {
  std::vector<std::string> parts;
  /// Where each part starts and ends.
  std::vector<Position> positions;
  /// Whether the name follows FROM, JOIN or REFERENCES, and so names a table.
  bool is_table = false;
};
std::vector<DottedName> DottedNamesIn(std::string_view sql);

/// Whether any table name in `sql` is qualified with this lakehouse.
bool NamesLakehouse(std::string_view sql, std::string_view lakehouse);
/// Cuts the table names that are qualified with this lakehouse to their schema and table.
std::string WithoutLakehouse(std::string_view sql, std::string_view lakehouse);

/// Spells a carriage return in a string as an escape, since files are read with LF for every line end.
std::string WithoutCarriageReturns(std::string_view sql);

/// Returns the USE, SET and RESET statements, one a line, after which a CREATE means in session `from` what it does in
/// `to`.
std::string SessionChangeSql(const statements::SessionState& from, const statements::SessionState& to);

/// Returns the start of a CREATE statement: `verb` (such as "CREATE OR REPLACE"), the kind's keywords and the name.
std::string HeadSql(std::string_view verb, lake::ObjectKind kind, const lake::ObjectName& name);
/// The text of a statement after the name that it declares.
std::string TextAfterName(std::string_view script, const ast::Statement& statement, const ast::QualifiedName& name);

/// The statement that declares a view, without the properties that `mlv apply` gives it.
std::string DeclarationSql(lake::Object view);

}  // namespace mlv::exchange
