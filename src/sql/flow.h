#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/query.h"

// The syntax tree of flows, which fill streaming tables, and of the statements about the history that a view keeps.
namespace mlv::ast {

enum class FlowKind : uint8_t {
  kAppend,        // INSERT
  kReplaceWhere,  // INSERT ... REPLACE WHERE
  kReplaceUsing,  // INSERT ... REPLACE USING
  kChanges,       // AUTO CDC
  kSnapshots,     // AUTO CDC FROM SNAPSHOT
};

/// A choice of columns, written `a, b` or `* EXCEPT (a, b)`. The default value chooses all columns.
struct ColumnChoice {
  bool is_except = true;
  std::vector<Identifier> columns;
};

/// One query that fills a streaming table, with the clauses that say how its rows are applied.
struct Flow {
  FlowKind kind = FlowKind::kAppend;
  bool is_once = false;
  /// The query that gives the flow's rows. The source of AUTO CDC is parsed as `SELECT * FROM STREAM(source)`.
  QueryPtr query;
  /// The condition of REPLACE WHERE.
  ExpressionPtr replaced;

  std::vector<Identifier> keys;
  /// The expression of SEQUENCE BY. Null if there is none, as for snapshots that are ordered by their versions.
  ExpressionPtr sequence;
  ExpressionPtr is_delete;
  ExpressionPtr is_truncate;
  ColumnChoice columns;
  bool is_type_2 = false;
  ColumnChoice tracked;
  /// The columns of IGNORE NULL UPDATES, if the flow has that clause.
  std::optional<ColumnChoice> ignored_nulls;

  /// The query of WITH VERSION, or null.
  QueryPtr next_version;
  bool ignores_missing_keys = false;

  /// Where the flow's body is: the text after INSERT or AUTO CDC, ONCE and the target. sql::ParseFlow parses it again.
  Position body;

  bool is_auto_cdc() const { return kind == FlowKind::kChanges || kind == FlowKind::kSnapshots; }
};

/// `CREATE FLOW`, or `APPLY CHANGES INTO`, whose flow is named after its source.
struct CreateFlow {
  Identifier name;
  QualifiedName target;
  Flow flow;
};

/// `DROP FLOW name ON table`.
struct DropFlow {
  bool if_exists = false;
  Identifier name;
  QualifiedName target;
};

/// `ALTER ... FORGET HISTORY`.
struct ForgetHistory {
  QualifiedName name;
};

/// `ALTER ... ACCEPT ROWS`.
struct AcceptRows {
  QualifiedName name;
};

/// `ALTER ... RESTART [STREAM source] FROM NOW | BEGINNING`.
struct RestartStreams {
  QualifiedName name;
  std::optional<QualifiedName> source;
  bool is_from_now = false;
};

/// `ALTER ... SET FROZEN WHERE (condition)`, or `UNSET FROZEN` if the condition is null.
struct SetFrozen {
  QualifiedName name;
  ExpressionPtr condition;
};

}  // namespace mlv::ast
