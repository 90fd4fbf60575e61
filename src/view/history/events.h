#pragma once

#include <string>
#include <vector>

#include "plan/bind_context.h"
#include "plan/plan.h"
#include "sql/flow.h"

// Change capture keeps the events that it has taken, and its target is a query over them. An event has these columns,
// kBatchColumn, and then those that the flow selects.
namespace mlv::view {

inline constexpr const char* kSequenceColumn = "__mlv_sequence";
inline constexpr const char* kIsDeleteColumn = "__mlv_is_delete";
inline constexpr const char* kIsTruncateColumn = "__mlv_is_truncate";

/// The columns of events that came from the flow's source.
Schema DataColumnsOf(const Schema& events);

/// The names that a choice makes among `columns`. Throws kUnresolvedColumn.
std::vector<std::string> ChooseColumns(const ast::ColumnChoice& choice, const Schema& columns);

/// The events that a flow makes of its source's rows. `version` has one row, with the sequence of a snapshot that has
/// no SEQUENCE BY; otherwise it may be null.
plan::PlanPtr MakeEvents(const ast::Flow& flow, plan::PlanPtr source, const plan::PlanPtr& version, int64_t batch,
                         const plan::BindContext& context);

/// Of the events of a whole snapshot, those that tell something new, and a delete for each key that it lacks. Both
/// plans have the same columns, of which `compared` are those that the snapshot has.
plan::PlanPtr EventsOfSnapshot(const ast::Flow& flow, const plan::PlanPtr& snapshot, const plan::PlanPtr& earlier,
                               const plan::PlanPtr& version, const Schema& compared, int64_t batch,
                               const plan::Settings& settings);

/// One row with the name of a key column, or "SEQUENCE BY", if an event has NULL there.
plan::PlanPtr FindNullKey(const plan::PlanPtr& events, const std::vector<std::string>& keys);
/// One row with a key as text, if several events have it.
plan::PlanPtr FindRepeatedKey(const plan::PlanPtr& events, const std::vector<std::string>& keys);

// These spell the SQL of both this file and change_target.h.

/// "`a`, `b`".
std::string ColumnList(const std::vector<std::string>& names);
std::vector<std::string> KeysOf(const ast::Flow& flow);
/// Whether two values of a type are the same, NULL included.
std::string SameValueSql(const std::string& left, const std::string& right, const DataType& type);
/// Keeps the last event of each key. Of two with one sequence, an upsert comes after a delete, and a later batch after
/// an earlier one.
std::string LastEventsSql(const std::string& events, const std::vector<std::string>& keys);

}  // namespace mlv::view
