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

/// `a, b` or `* EXCEPT (a, b)`. By default it chooses all columns.
struct ColumnChoice {
  bool is_except = true;
  std::vector<Identifier> columns;
};

struct Flow {
  FlowKind kind = FlowKind::kAppend;
  bool is_once = false;
  /// The source of AUTO CDC comes as `SELECT * FROM STREAM(source)`.
  QueryPtr query;
  /// The condition of REPLACE WHERE.
  ExpressionPtr replaced;

  std::vector<Identifier> keys;
  /// Null for snapshots that are ordered by their versions.
  ExpressionPtr sequence;
  ExpressionPtr is_delete;
  ExpressionPtr is_truncate;
  ColumnChoice columns;
  bool is_type_2 = false;
  ColumnChoice tracked;
  /// Set by IGNORE NULL UPDATES.
  std::optional<ColumnChoice> ignored_nulls;

  /// The query of WITH VERSION, or null.
  QueryPtr next_version;
  bool ignores_missing_keys = false;

  /// The text after INSERT or AUTO CDC, ONCE and the target. It can be parsed again by sql::ParseFlow.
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
