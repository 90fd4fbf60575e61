#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/mismatch_action.h"
#include "sql/automation.h"
#include "sql/expression.h"
#include "sql/flow.h"
#include "sql/query.h"

// The syntax tree of statements. The position of a query or an expression covers exactly its text, so that the text
// can be cut out, stored and parsed again.
namespace mlv::ast {

/// `GENERATED {ALWAYS | BY DEFAULT} AS IDENTITY`.
struct Identity {
  int64_t start = 1;
  int64_t step = 1;
  bool allows_explicit_insert = false;
};

struct ColumnDefinition {
  Identifier name;
  DataType type;
  bool nullable = true;
  std::optional<std::string> comment;
  /// The text of the expression in `DEFAULT ...` and in `GENERATED ALWAYS AS (...)`. Empty if the clause is absent.
  std::string default_sql;
  std::string generated_sql;
  std::optional<Identity> identity;
};

/// The clauses that may follow the name of a new table or view, in any order.
struct TableClauses {
  std::vector<Identifier> partitioned_by;
  std::vector<Identifier> cluster_by;
  std::optional<std::string> comment;
  std::vector<Property> properties;
  /// The path of LOCATION, which makes the table a shortcut to an existing Delta table.
  std::optional<std::string> location;
};

// Materialized lake views

/// `CHECK (condition)`. It tests each row, or the whole view if the condition has aggregates.
struct CheckRule {
  ExpressionPtr condition;
};

/// `UNIQUE (columns)`, or `PRIMARY KEY (columns)`, which also allows no NULL.
struct UniqueRule {
  std::vector<Identifier> columns;
  bool is_primary = false;
};

/// `FOREIGN KEY (columns) REFERENCES parent [(columns)]`.
struct ForeignKeyRule {
  std::vector<Identifier> columns;
  QualifiedName parent;
  std::vector<Identifier> parent_columns;  // As many as `columns`.
};

/// `DROP LIMIT 5 PERCENT` or `DROP LIMIT 100 ROWS`.
struct DropLimitRule {
  double most = 0;
  bool is_percent = false;
};

struct Rule {
  std::variant<CheckRule, UniqueRule, ForeignKeyRule, DropLimitRule> node;
  Position position;
  /// Whether the rule was written after a column's type, in which case its text does not name the column.
  bool is_on_column = false;
};

/// `[CONSTRAINT name] rule [ON MISMATCH DROP | FAIL | WARN]`. The parser makes up a name that is not given.
struct Constraint {
  Identifier name;
  Rule rule;
  MismatchAction on_mismatch = MismatchAction::kFail;
};

/// `REFRESH_HINT name UNIQUE (columns)`.
struct RefreshHint {
  Identifier name;
  std::vector<Identifier> unique_columns;
};

/// `USING OneLake_Files OPTIONS (...)`, and the columns whose types the statement declares.
struct FileClause {
  std::vector<Property> options;
  std::vector<ColumnDefinition> columns;
  Position position;
};

/// `column COMMENT 'text'`.
struct ColumnComment {
  Identifier column;
  std::string text;
};

/// A column in the list after a view's name.
struct DeclaredColumn {
  Identifier name;
  /// The declared type, or TypeId::kNull if the column has none.
  DataType type;
  bool nullable = true;
  /// `GENERATED ALWAYS AS (expression)` and `DEFAULT expression`, or null.
  ExpressionPtr generated;
  ExpressionPtr default_value;
};

/// `SCHEDULE` or `TRIGGER ON UPDATE`.
struct ScheduleClause {
  Trigger trigger;
  std::optional<std::string> time_zone;
};

/// The CREATE statement of a materialized view or a streaming table.
struct CreateLakeView {
  QualifiedName name;
  bool or_replace = false;
  bool if_not_exists = false;  // May come together with or_replace, as in Fabric.
  std::vector<Constraint> constraints;
  std::vector<RefreshHint> hints;
  std::vector<ColumnComment> column_comments;
  TableClauses clauses;
  std::optional<FileClause> files;
  /// The view's query. A view of files has a SELECT without FROM, or null. A streaming table has null, since its
  /// queries are in its flows.
  QueryPtr query;

  std::vector<DeclaredColumn> columns;
  /// The condition of FROZEN WHERE, or null.
  ExpressionPtr frozen;
  std::optional<ScheduleClause> schedule;
  bool is_streaming = false;
  /// The flow that is written inside a streaming table's own statement, after AS or FLOW.
  std::optional<Flow> flow;
  bool is_private = false;
  /// Whether the statement uses the keywords of Databricks's pipelines. Such a view may read temporary views.
  bool uses_pipeline_syntax = false;
};

struct ShowLakeViews {
  std::optional<QualifiedName> schema;
  std::optional<std::string> pattern;
};

struct RefreshLakeView {
  QualifiedName name;
  bool full = false;
  /// The condition of WHERE, which opens frozen rows for this one refresh. Null if there is none.
  ExpressionPtr reopened;
};

enum class TraceKind { kSources, kRejected, kForward, kHistory };

/// `TRACE [REJECTED | FORWARD | HISTORY] name WHERE condition [LIMIT n | ROWS OF name]`.
struct Trace {
  TraceKind kind = TraceKind::kSources;
  QualifiedName name;
  ExpressionPtr where;
  std::optional<int64_t> limit;
  std::optional<QualifiedName> rows_of;
};

/// `SHOW FILES IN view`.
struct ShowFiles {
  QualifiedName name;
};

/// `ALTER MATERIALIZED LAKE VIEW name FORGET FILES 'pattern', ...`, `FORGET MISSING FILES` or `FORGET ALL FILES`.
struct ForgetFiles {
  enum class Scope { kMatching, kMissing, kAll };

  QualifiedName name;
  Scope scope = Scope::kMatching;
  /// The paths or patterns of the files to forget, if `scope` is kMatching.
  std::vector<std::string> patterns;
};

// Schemas, tables and plain views

/// The kind of object that a statement names: TABLE, VIEW or MATERIALIZED LAKE VIEW.
enum class ObjectKind { kTable, kView, kLakeView };

enum class DropBehavior { kDefault, kRestrict, kCascade };

struct CreateSchema {
  QualifiedName name;
  bool if_not_exists = false;
  std::optional<std::string> comment;
  std::vector<Property> properties;
};

struct DropSchema {
  QualifiedName name;
  bool if_exists = false;
  DropBehavior behavior = DropBehavior::kDefault;
  bool purge = false;
};

/// CREATE TABLE, which has columns, a query or a location. Columns that PARTITIONED BY declares with a type are at the
/// end of `columns`.
struct CreateTable {
  QualifiedName name;
  bool or_replace = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  TableClauses clauses;
  QueryPtr query;
};

/// CREATE VIEW for a plain view, and also CREATE FUNCTION; see ast::Function.
struct CreateView {
  QualifiedName name;
  bool or_replace = false;
  bool if_not_exists = false;
  bool temporary = false;
  std::vector<Identifier> columns;
  std::optional<std::string> comment;
  std::vector<Property> properties;
  QueryPtr query;
  /// The `CONSTRAINT ... EXPECT` rules, which only a LIVE VIEW of a Databricks pipeline has.
  std::vector<Constraint> expectations;
};

/// DROP TABLE, DROP VIEW or DROP MATERIALIZED LAKE VIEW.
struct Drop {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  bool if_exists = false;
  DropBehavior behavior = DropBehavior::kDefault;
  bool purge = false;
};

/// UNDROP TABLE or UNDROP MATERIALIZED LAKE VIEW. Has either a name or, from `WITH ID`, an id.
struct Undrop {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  std::optional<std::string> id;
};

/// `ALTER ... RENAME TO`.
struct Rename {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  QualifiedName new_name;
};

struct SetProperties {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  std::vector<Property> properties;
};

struct UnsetProperties {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
  bool if_exists = false;
  std::vector<std::string> keys;
};

// Changes to a table's definition. A column's name may continue with dots to a field of a struct.

/// Where a column goes: `AFTER column`, or `FIRST` if `after` is empty.
struct Placement {
  std::optional<Identifier> after;
};

struct AddedColumn : ColumnDefinition {
  /// The path of the struct that gets the new field. It has no parts if a top-level column is added.
  QualifiedName within;
  std::optional<Placement> placement;
};

struct AddColumns {
  QualifiedName name;
  std::vector<AddedColumn> columns;
};

struct DropColumns {
  QualifiedName name;
  bool if_exists = false;
  std::vector<QualifiedName> columns;
};

/// A change to one column. An unset member leaves that property as it is. An empty `comment` or `default_sql` removes
/// the comment or the default.
struct ColumnChange {
  QualifiedName column;
  std::optional<Identifier> new_name;
  std::optional<DataType> type;
  std::optional<bool> nullable;
  std::optional<std::string> comment;
  std::optional<std::string> default_sql;
  std::optional<Placement> placement;
  bool syncs_identity = false;
};

/// ALTER COLUMN, RENAME COLUMN or COMMENT ON COLUMN.
struct AlterColumns {
  QualifiedName name;
  std::vector<ColumnChange> changes;
};

/// `CONSTRAINT name CHECK (condition)` on a table.
struct TableCheck {
  Identifier name;
  std::string condition;
};

struct AddConstraint {
  QualifiedName name;
  TableCheck check;
};

struct DropConstraint {
  QualifiedName name;
  bool if_exists = false;
  Identifier constraint;
};

/// COMMENT ON a table or a view.
struct SetComment {
  QualifiedName name;
  std::string comment;
};

/// `ALTER TABLE ... CLUSTER BY`.
struct SetClustering {
  QualifiedName name;
  std::vector<Identifier> columns;
};

// Other lakes. A name is `lake` or `workspace.lake`.

struct AttachLake {
  bool if_not_exists = false;
  QualifiedName name;
  std::string location;
  bool is_writable = false;
};

struct DetachLake {
  bool if_exists = false;
  QualifiedName name;
};

struct ShowLakes {};

// Changes to rows

/// One item of `PARTITION (a = 1, b)`; `value` is null for `b`.
struct PartitionValue {
  Identifier column;
  ExpressionPtr value;
};

/// A WITH before INSERT is part of `query`.
struct Insert {
  QualifiedName table;
  bool overwrite = false;
  std::vector<PartitionValue> partition;
  std::vector<Identifier> columns;
  bool by_name = false;
  QueryPtr query;
  /// The condition of REPLACE WHERE, or null.
  ExpressionPtr replaced;
};

/// `column = value` in UPDATE or MERGE. The column may be qualified by its table, and may continue to a struct's field.
struct Assignment {
  QualifiedName column;
  ExpressionPtr value;
};

struct Update {
  QualifiedName table;
  std::optional<Identifier> alias;
  std::vector<Assignment> assignments;
  ExpressionPtr where;
};

struct Delete {
  QualifiedName table;
  std::optional<Identifier> alias;
  ExpressionPtr where;
};

enum class MergeMatch { kMatched, kNotMatched, kNotMatchedBySource };
enum class MergeAction { kUpdate, kDelete, kInsert };

/// One WHEN clause of MERGE. `INSERT (a, b) VALUES (x, y)` is parsed as the assignments a = x and b = y.
struct MergeClause {
  MergeMatch match = MergeMatch::kMatched;
  ExpressionPtr condition;
  MergeAction action = MergeAction::kUpdate;
  bool star = false;  // UPDATE SET * or INSERT *
  std::vector<Assignment> assignments;
  Position position;
};

/// Among the clauses of one MergeMatch, only the last may lack a condition.
struct Merge {
  QualifiedName table;
  std::optional<Identifier> alias;
  RelationPtr source;
  ExpressionPtr on;
  std::vector<MergeClause> clauses;
  bool evolves_schema = false;
};

struct Truncate {
  QualifiedName table;
};

// The session

struct Use {
  QualifiedName schema;
};

/// `SET key = value`; `SET key` shows one setting and `SET` all. SET TIME ZONE sets spark.sql.session.timeZone.
struct Set {
  std::optional<std::string> key;
  std::optional<std::string> value;  // Without blanks or quotes around it.
};

struct Reset {
  std::optional<std::string> key;
};

struct DeclareVariable {
  std::vector<QualifiedName> names;
  bool or_replace = false;
  std::optional<DataType> type;
  /// The variable's initial value. It may be null if `type` is set.
  ExpressionPtr value;
};

/// SET VARIABLE. The variables take the values of the query's single row, or NULL if it has no row.
struct SetVariables {
  std::vector<QualifiedName> names;
  QueryPtr query;
};

struct DropVariable {
  bool if_exists = false;
  QualifiedName name;
};

struct ExecuteImmediate {
  ExpressionPtr text;
  std::vector<QualifiedName> into;
  /// The values after USING. An Alias gives its value to the parameter marker of that name.
  std::vector<ExpressionPtr> arguments;
};

// SHOW and DESCRIBE. A pattern is Spark's: `*` stands for any text, and `|` separates alternatives.

struct ShowSchemas {
  std::optional<QualifiedName> lake;
  std::optional<std::string> pattern;
};

/// SHOW TABLES, or SHOW TABLE EXTENDED.
struct ShowTables {
  std::optional<QualifiedName> schema;
  std::optional<std::string> pattern;
  bool extended = false;
};

/// SHOW TABLES DROPPED.
struct ShowDropped {
  std::optional<QualifiedName> schema;
  std::optional<int64_t> limit;
};

struct ShowViews {
  std::optional<QualifiedName> schema;
  std::optional<std::string> pattern;
};

struct ShowColumns {
  QualifiedName table;
};

struct ShowProperties {
  QualifiedName table;
  std::optional<std::string> key;
};

struct ShowFunctions {
  std::optional<std::string> pattern;
  bool has_built_in = true;
  bool has_user_defined = true;
};

/// SHOW CREATE TABLE, VIEW or MATERIALIZED LAKE VIEW.
struct ShowCreate {
  ObjectKind kind = ObjectKind::kTable;
  QualifiedName name;
};

struct DescribeTable {
  QualifiedName table;
  bool extended = false;  // Set by EXTENDED or FORMATTED.
};

struct DescribeHistory {
  QualifiedName table;
  std::optional<int64_t> limit;
};

struct DescribeDetail {
  QualifiedName table;
};

struct DescribeQuery {
  QueryPtr query;
};

struct DescribeFunction {
  QualifiedName name;
  bool extended = false;
};

// Upkeep

struct Optimize {
  QualifiedName table;
  ExpressionPtr where;
  std::vector<Identifier> zorder_by;
};

struct Vacuum {
  QualifiedName table;
  std::optional<double> retain_hours;
  bool dry_run = false;
};

/// ANALYZE TABLE or REFRESH TABLE. Tools send these to update Spark's statistics and caches, and here they do nothing.
struct IgnoredUpkeep {
  QualifiedName table;
};

/// RESTORE TABLE. Exactly one of `version` and `timestamp` is set.
struct Restore {
  QualifiedName table;
  ExpressionPtr version;
  ExpressionPtr timestamp;
};

/// `ALTER MATERIALIZED LAKE VIEW name DROP CONSTRAINT [IF EXISTS] a, ADD CONSTRAINT b ...`. The drops come first.
struct AlterViewConstraints {
  QualifiedName name;
  std::vector<DropConstraint> dropped;
  std::vector<Constraint> added;
};

struct Statement {
  std::variant<QueryPtr, CreateLakeView, ShowLakeViews, RefreshLakeView, ForgetFiles, CreateSchema, DropSchema,
               CreateTable, CreateView, Drop, Rename, SetProperties, UnsetProperties, AddColumns, Insert, Update,
               Delete, Merge, Truncate, Use, Set, Reset, ShowSchemas, ShowTables, ShowViews, ShowColumns,
               ShowProperties, ShowFunctions, ShowCreate, DescribeTable, DescribeHistory, DescribeDetail, DescribeQuery,
               DescribeFunction, Optimize, Vacuum, Restore, CreateSchedule, AlterSchedule, CreateTask, CreateWebhook,
               DropAutomation, ShowAutomation, AttachLake, DetachLake, ShowLakes, Undrop, ShowDropped, CreateFlow,
               DropFlow, ForgetHistory, AcceptRows, RestartStreams, SetFrozen, ShowFiles, DropColumns, AlterColumns,
               AddConstraint, DropConstraint, SetComment, SetClustering, DeclareVariable, SetVariables, DropVariable,
               ExecuteImmediate, AlterViewConstraints, IgnoredUpkeep, Trace>
      node;
  Position position;  // Covers the whole text of the statement, without its semicolon.
};

}  // namespace mlv::ast
