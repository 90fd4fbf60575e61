#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sql/statement.h"
#include "sql/token_stream.h"

// The grammar's rules, which call each other across files. They follow Spark's SqlBaseParser.g4. A function named
// Read... takes its construct or throws; one named TryRead... takes nothing when the construct does not start here.
namespace mlv::sql {

using StatementNode = decltype(ast::Statement::node);

// syntax_nodes.cpp
ast::ExpressionPtr MakeExpression(decltype(ast::Expression::node) node, Position position);
ast::ExpressionPtr MakeCall(std::string name, std::vector<ast::ExpressionPtr> arguments, Position position);
ast::ExpressionPtr MakeString(std::string text, Position position);
ast::RelationPtr MakeRelation(decltype(ast::Relation::node) node, Position position);
ast::QueryPtr MakeQuery(ast::Query query, Position position);
/// Builds `SELECT * FROM relation`.
ast::Select SelectAllFrom(ast::RelationPtr relation);
/// Returns the fields of a row such as `(a, b)`. Any other expression is a row with one field.
std::vector<ast::ExpressionPtr> RowFields(const ast::ExpressionPtr& row);

// parser.cpp
/// Throws a syntax error if any token is left. `what` names the construct that should have ended, such as "query".
void ExpectEnd(const TokenStream& tokens, std::string_view what);

// lookahead.cpp
/// Whether a query starts at `ahead`, and not an expression or a join that merely begins with one.
bool StartsQuery(const TokenStream& tokens, size_t ahead = 0);
/// Whether the next word opens a clause, and so is no alias.
bool StartsClause(const TokenStream& tokens);
/// Whether the token can only follow an operand, which shows that a keyword before it is a column's name.
bool FollowsOperand(const Token& token);

// types.cpp
/// Reads a type as a cast does: CHAR(n) and VARCHAR(n) become STRING.
DataType ReadDataType(TokenStream& tokens);
/// Reads the type of a table's column, keeping CHAR(n) and VARCHAR(n).
DataType ReadDeclaredType(TokenStream& tokens);
Field ReadField(TokenStream& tokens);

// literals.cpp and intervals.cpp
ast::ExpressionPtr TryReadLiteral(TokenStream& tokens);
ast::ExpressionPtr TryReadInterval(TokenStream& tokens);
/// Reads the units of an interval type, such as `DAY` or `DAY TO SECOND`.
DataType ReadIntervalType(TokenStream& tokens);
[[noreturn]] void ThrowInvalidLiteral(std::string message, Position position, std::string hint = {});

// operators.cpp
ast::ExpressionPtr ReadExpression(TokenStream& tokens);
ast::Subquery ReadSubqueryOfKind(TokenStream& tokens, ast::SubqueryKind kind);
/// Reads an expression that stops before AND, OR, IN, LIKE, BETWEEN and IS.
ast::ExpressionPtr ReadValueExpression(TokenStream& tokens);
/// Reads an expression whose position covers any parentheses around it, so that its text can be stored.
ast::ExpressionPtr ReadStoredExpression(TokenStream& tokens);
/// Reads an expression with an optional alias.
ast::ExpressionPtr ReadNamedExpression(TokenStream& tokens);
std::optional<ast::Identifier> TryReadColumnAlias(TokenStream& tokens);

// operands.cpp
ast::ExpressionPtr ReadOperand(TokenStream& tokens);

// calls.cpp
/// Reads a call, starting at the `(` after the function's name. `start` is the offset of that name.
ast::ExpressionPtr ReadCall(TokenStream& tokens, std::string name, size_t start);

// windows.cpp
ast::SortItem ReadSortItem(TokenStream& tokens);
ast::WindowSpecification ReadWindow(TokenStream& tokens);

// grouping.cpp
/// Reads the keys and grouping sets that follow GROUP BY.
ast::GroupBy ReadGroupBy(TokenStream& tokens);

// relations.cpp
/// Reads the tables, joins, lateral views and pivots that follow FROM.
ast::RelationPtr ReadFrom(TokenStream& tokens);
ast::RelationPtr ReadUnaliasedRelation(TokenStream& tokens);
ast::RelationPtr ReadRelationOperand(TokenStream& tokens);
ast::RelationPtr ReadLateralViews(TokenStream& tokens, ast::RelationPtr input);
std::optional<ast::Identifier> TryReadTableAlias(TokenStream& tokens);
/// Wraps `input` in the alias and column names that follow, if any do.
ast::RelationPtr ReadAliasOf(TokenStream& tokens, ast::RelationPtr input);
void ReadTimeTravel(TokenStream& tokens, ast::TableReference& table);

/// Reads one join of `left` with the relation that follows. A comma counts as a join.
ast::RelationPtr TryReadJoin(TokenStream& tokens, const ast::RelationPtr& left);

// pipes.cpp
/// Reads the steps of a pipe, starting at the `|>` after the query `first`, which began at the offset `start`.
ast::Query ReadPipe(TokenStream& tokens, ast::Query first, size_t start);
/// Wraps `input` in the TABLESAMPLE that follows, if one does.
ast::RelationPtr ReadSampleOf(TokenStream& tokens, ast::RelationPtr input);

// streams.cpp
/// Reads `STREAM source` with its options.
ast::RelationPtr TryReadStream(TokenStream& tokens);
/// Reads `read_files(...)` or one of its other spellings; see ast::FileRead.
std::optional<ast::FileRead> TryReadFiles(TokenStream& tokens);

// pivots.cpp
ast::RelationPtr TryReadPivotOrUnpivot(TokenStream& tokens, const ast::RelationPtr& input);

// queries.cpp
ast::QueryPtr ReadQuery(TokenStream& tokens);
/// Reads an optional WITH clause, and returns a query in which only that clause is filled in.
ast::Query ReadWith(TokenStream& tokens);
ast::QueryPtr ReadQueryAfterWith(TokenStream& tokens, ast::Query with, size_t start);
/// Reads what follows SELECT. `from` is null unless the query began with its FROM clause.
ast::Query ReadSelect(TokenStream& tokens, ast::RelationPtr from);
ast::Query ReadQueryPrimary(TokenStream& tokens);
/// Reads the ordering clauses, WINDOW, LIMIT and OFFSET into `query`.
void ReadQueryTail(TokenStream& tokens, ast::Query& query);
/// Reads the keyword VALUES and its rows, but not an alias after them.
ast::QueryPtr ReadValues(TokenStream& tokens);

// unparsed_query.cpp
/// Reads a query that ends its statement. If its syntax is unsupported, its body is an ast::UnparsedQuery.
ast::QueryPtr ReadQueryOrKeepText(TokenStream& tokens);

// functions.cpp
/// Reads the definition of a function, starting at the keyword FUNCTION.
ast::QueryPtr ReadFunction(TokenStream& tokens);
ast::CreateView ReadCreateFunction(TokenStream& tokens, bool or_replace, bool is_temporary);

// table_clauses.cpp
std::optional<ast::ObjectKind> TryReadObjectKind(TokenStream& tokens);
ast::ColumnDefinition ReadColumnDefinition(TokenStream& tokens);
/// Reads an expression with `read`, and returns its text as written.
std::string ReadExpressionText(TokenStream& tokens, ast::ExpressionPtr (*read)(TokenStream&));
std::string ReadPropertyKey(TokenStream& tokens);
std::vector<ast::Property> ReadProperties(TokenStream& tokens);
/// Reads the clauses of a table if `columns` is given, or else of a view. Only a table may have LOCATION, or partition
/// columns that are declared with a type, which are added to `columns`.
ast::TableClauses ReadTableClauses(TokenStream& tokens, std::vector<ast::ColumnDefinition>* columns = nullptr);

// constraints.cpp
bool StartsConstraint(const TokenStream& tokens);
/// Reads a limit such as `5 PERCENT` or `100 ROWS`.
ast::DropLimitRule ReadDropLimitRule(TokenStream& tokens);
ast::Rule ReadRule(TokenStream& tokens);
/// Reads a PRIMARY KEY or REFERENCES that follows the type of `column`, and appends it to `constraints`.
bool TryReadKeyOfColumn(TokenStream& tokens, const ast::Identifier& column, std::vector<ast::Constraint>& constraints);
/// Reads one constraint, and appends it to `constraints`.
void ReadConstraint(TokenStream& tokens, std::vector<ast::Constraint>& constraints);
ast::AlterViewConstraints ReadConstraintChanges(TokenStream& tokens, const ast::QualifiedName& view);

// automation.cpp
Trigger ReadTrigger(TokenStream& tokens);
/// Reads a schedule, task or webhook, starting after CREATE [OR REPLACE].
std::optional<StatementNode> TryReadCreateAutomation(TokenStream& tokens, bool or_replace);
std::optional<ast::AutomationKind> TryReadAutomationKind(TokenStream& tokens);
std::optional<ast::ScheduleClause> TryReadScheduleClause(TokenStream& tokens);
/// Reads what follows ALTER SCHEDULE.
ast::AlterSchedule ReadAlterSchedule(TokenStream& tokens);

// lake_views.cpp
/// Reads what follows MATERIALIZED LAKE VIEW or STREAMING TABLE. `view` holds the flags that the earlier keywords set.
ast::CreateLakeView ReadCreateLakeView(TokenStream& tokens, ast::CreateLakeView view);
/// Reads the `WHERE (condition)` that follows FROZEN.
ast::ExpressionPtr ReadFrozenCondition(TokenStream& tokens);

// flows.cpp
/// Reads what follows CREATE FLOW.
ast::CreateFlow ReadCreateFlow(TokenStream& tokens);
/// Reads APPLY CHANGES or AUTO CDC as a statement, starting after its first keyword.
StatementNode ReadApplyChanges(TokenStream& tokens);
/// Reads what follows the keyword FLOW in the statement of a streaming table.
ast::Flow ReadInlineFlow(TokenStream& tokens);
/// These read the body of an INSERT flow and of an AUTO CDC flow; see ast::Flow::body.
ast::Flow ReadInsertFlow(TokenStream& tokens);
ast::Flow ReadChangeFlow(TokenStream& tokens);
/// Reads an action on a view's history, starting after the name in ALTER MATERIALIZED LAKE VIEW.
std::optional<StatementNode> TryReadAlterHistory(TokenStream& tokens, const ast::QualifiedName& name);

// The rules for statements follow. Each starts after the statement's first keyword.
// definitions.cpp
bool ReadIfNotExists(TokenStream& tokens);
StatementNode ReadCreate(TokenStream& tokens);
StatementNode ReadDrop(TokenStream& tokens);
StatementNode ReadAlter(TokenStream& tokens);
// table_changes.cpp
/// Reads a change to columns, constraints or clustering, starting after the name in ALTER TABLE.
std::optional<StatementNode> TryReadTableChange(TokenStream& tokens, const ast::QualifiedName& table);
/// Reads the `name CHECK (condition)` that follows CONSTRAINT.
ast::TableCheck ReadTableCheck(TokenStream& tokens);
StatementNode ReadComment(TokenStream& tokens);

// variables.cpp
StatementNode ReadDeclare(TokenStream& tokens);
/// Reads the assignments that follow SET VARIABLE.
StatementNode ReadSetVariables(TokenStream& tokens);
StatementNode ReadExecute(TokenStream& tokens);

// row_changes.cpp
StatementNode ReadInsert(TokenStream& tokens);
StatementNode ReadUpdate(TokenStream& tokens);
StatementNode ReadDelete(TokenStream& tokens);
StatementNode ReadMerge(TokenStream& tokens);
// inspections.cpp
StatementNode ReadShow(TokenStream& tokens);
StatementNode ReadDescribe(TokenStream& tokens);

// statements.cpp
ast::Statement ReadStatement(TokenStream& tokens);

}  // namespace mlv::sql
