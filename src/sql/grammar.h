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
/// `SELECT * FROM relation`.
ast::Select SelectAllFrom(ast::RelationPtr relation);
/// The fields of `(a, b)`, or else the expression alone.
std::vector<ast::ExpressionPtr> RowFields(const ast::ExpressionPtr& row);

// parser.cpp
/// `what` should have ended, such as "query".
void ExpectEnd(const TokenStream& tokens, std::string_view what);

// lookahead.cpp
/// Whether a query starts at `ahead`, and not an expression or a join that merely begins with one.
bool StartsQuery(const TokenStream& tokens, size_t ahead = 0);
/// Whether the next word opens a clause, and so is no alias.
bool StartsClause(const TokenStream& tokens);
/// Whether the token can only follow an operand, which shows that a keyword before it is a column's name.
bool FollowsOperand(const Token& token);

// types.cpp
/// CHAR and VARCHAR are STRING here, as in a cast.
DataType ReadDataType(TokenStream& tokens);
/// The type of a table's column, which keeps their lengths.
DataType ReadDeclaredType(TokenStream& tokens);
Field ReadField(TokenStream& tokens);

// literals.cpp and intervals.cpp
ast::ExpressionPtr TryReadLiteral(TokenStream& tokens);
ast::ExpressionPtr TryReadInterval(TokenStream& tokens);
/// `DAY` or `DAY TO SECOND`.
DataType ReadIntervalType(TokenStream& tokens);
[[noreturn]] void ThrowInvalidLiteral(std::string message, Position position, std::string hint = {});

// operators.cpp
ast::ExpressionPtr ReadExpression(TokenStream& tokens);
ast::Subquery ReadSubqueryOfKind(TokenStream& tokens, ast::SubqueryKind kind);
/// An expression that stops before AND, OR, IN, LIKE, BETWEEN and IS.
ast::ExpressionPtr ReadValueExpression(TokenStream& tokens);
/// An expression whose position covers any parentheses around it, so that its text can be stored.
ast::ExpressionPtr ReadStoredExpression(TokenStream& tokens);
/// An expression with an optional alias.
ast::ExpressionPtr ReadNamedExpression(TokenStream& tokens);
std::optional<ast::Identifier> TryReadColumnAlias(TokenStream& tokens);

// operands.cpp
ast::ExpressionPtr ReadOperand(TokenStream& tokens);

// calls.cpp
/// From the `(` after a function's name, which began at `start`.
ast::ExpressionPtr ReadCall(TokenStream& tokens, std::string name, size_t start);

// windows.cpp
ast::SortItem ReadSortItem(TokenStream& tokens);
ast::WindowSpecification ReadWindow(TokenStream& tokens);

// grouping.cpp
/// From after GROUP BY.
ast::GroupBy ReadGroupBy(TokenStream& tokens);

// relations.cpp
/// From after FROM.
ast::RelationPtr ReadFrom(TokenStream& tokens);
ast::RelationPtr ReadUnaliasedRelation(TokenStream& tokens);
ast::RelationPtr ReadRelationOperand(TokenStream& tokens);
ast::RelationPtr ReadLateralViews(TokenStream& tokens, ast::RelationPtr input);
std::optional<ast::Identifier> TryReadTableAlias(TokenStream& tokens);
/// Wraps `input` in the alias and column names that follow, if any do.
ast::RelationPtr ReadAliasOf(TokenStream& tokens, ast::RelationPtr input);
void ReadTimeTravel(TokenStream& tokens, ast::TableReference& table);

/// Null unless a join starts here. A comma counts as one.
ast::RelationPtr TryReadJoin(TokenStream& tokens, const ast::RelationPtr& left);

// pipes.cpp
/// From the first `|>` after a query.
ast::Query ReadPipe(TokenStream& tokens, ast::Query first, size_t start);
/// Wraps `input` in the TABLESAMPLE that follows, if one does.
ast::RelationPtr ReadSampleOf(TokenStream& tokens, ast::RelationPtr input);

// streams.cpp
/// `STREAM source`, with its options.
ast::RelationPtr TryReadStream(TokenStream& tokens);
/// `read_files(...)` and its other spellings.
std::optional<ast::FileRead> TryReadFiles(TokenStream& tokens);

// pivots.cpp
ast::RelationPtr TryReadPivotOrUnpivot(TokenStream& tokens, const ast::RelationPtr& input);

// queries.cpp
ast::QueryPtr ReadQuery(TokenStream& tokens);
/// From the word FUNCTION on.
ast::QueryPtr ReadFunction(TokenStream& tokens);
ast::CreateView ReadCreateFunction(TokenStream& tokens, bool or_replace, bool is_temporary);
ast::QueryPtr ReadQueryInParentheses(TokenStream& tokens);
/// A query with only its WITH clause, which may be absent, filled in.
ast::Query ReadWith(TokenStream& tokens);
ast::QueryPtr ReadQueryAfterWith(TokenStream& tokens, ast::Query with, size_t start);
/// From after SELECT. `from` is given where the query began with FROM.
ast::Query ReadSelect(TokenStream& tokens, ast::RelationPtr from);
ast::Query ReadQueryPrimary(TokenStream& tokens);
/// ORDER BY and its kin, LIMIT and OFFSET.
void ReadQueryTail(TokenStream& tokens, ast::Query& query);
/// From VALUES, without an alias.
ast::QueryPtr ReadValues(TokenStream& tokens);

// table_clauses.cpp
std::optional<ast::ObjectKind> TryReadObjectKind(TokenStream& tokens);
ast::ColumnDefinition ReadColumnDefinition(TokenStream& tokens);
/// The text of the expression that comes next.
std::string ReadExpressionText(TokenStream& tokens, ast::ExpressionPtr (*read)(TokenStream&));
std::string ReadPropertyKey(TokenStream& tokens);
std::vector<ast::Property> ReadProperties(TokenStream& tokens);
/// Partition columns that are declared with a type are added to `columns`, where that is given.
ast::TableClauses ReadTableClauses(TokenStream& tokens, std::vector<ast::ColumnDefinition>* columns = nullptr);

// constraints.cpp
bool StartsConstraint(const TokenStream& tokens);
/// From after DROP LIMIT.
ast::DropLimitRule ReadDropLimitRule(TokenStream& tokens);
ast::Rule ReadRule(TokenStream& tokens);
/// After a column's type: adds its PRIMARY KEY or REFERENCES to the view's, if one comes next.
bool TryReadKeyOfColumn(TokenStream& tokens, const ast::Identifier& column, std::vector<ast::Constraint>& constraints);
/// Adds one to the view's.
void ReadConstraint(TokenStream& tokens, std::vector<ast::Constraint>& constraints);
ast::AlterViewConstraints ReadConstraintChanges(TokenStream& tokens, const ast::QualifiedName& view);

// automation.cpp
Trigger ReadTrigger(TokenStream& tokens);
/// From after CREATE [OR REPLACE].
std::optional<StatementNode> TryReadCreateAutomation(TokenStream& tokens, bool or_replace);
std::optional<ast::AutomationKind> TryReadAutomationKind(TokenStream& tokens);
std::optional<ast::ScheduleClause> TryReadScheduleClause(TokenStream& tokens);
/// From after ALTER SCHEDULE.
ast::AlterSchedule ReadAlterSchedule(TokenStream& tokens);

// lake_views.cpp
/// From after MATERIALIZED LAKE VIEW or STREAMING TABLE. `view` has what the words before have said.
ast::CreateLakeView ReadCreateLakeView(TokenStream& tokens, ast::CreateLakeView view);
/// From after FROZEN.
ast::ExpressionPtr ReadFrozenCondition(TokenStream& tokens);

// flows.cpp
/// From after CREATE FLOW.
ast::CreateFlow ReadCreateFlow(TokenStream& tokens);
/// From after APPLY.
StatementNode ReadApplyChanges(TokenStream& tokens);
/// From after the FLOW in the statement of a streaming table.
ast::Flow ReadInlineFlow(TokenStream& tokens);
/// These two read a flow's body.
ast::Flow ReadInsertFlow(TokenStream& tokens);
ast::Flow ReadChangeFlow(TokenStream& tokens);
/// From after the name in ALTER MATERIALIZED LAKE VIEW.
std::optional<StatementNode> TryReadAlterHistory(TokenStream& tokens, const ast::QualifiedName& name);

// Statements, each from after its first keyword.
// definitions.cpp
bool ReadIfNotExists(TokenStream& tokens);
StatementNode ReadCreate(TokenStream& tokens);
StatementNode ReadDrop(TokenStream& tokens);
StatementNode ReadAlter(TokenStream& tokens);
// table_changes.cpp
/// From after the name in ALTER TABLE.
std::optional<StatementNode> TryReadTableChange(TokenStream& tokens, const ast::QualifiedName& table);
/// From after CONSTRAINT.
ast::TableCheck ReadTableCheck(TokenStream& tokens);
StatementNode ReadComment(TokenStream& tokens);

// variables.cpp
StatementNode ReadDeclare(TokenStream& tokens);
/// From after SET VARIABLE.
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
