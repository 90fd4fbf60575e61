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

/// Returns the columns of events that came from the flow's source, without those that order them.
Schema DataColumnsOf(const Schema& events);

/// Returns the names of the `columns` that a column list, with or without EXCEPT, selects. Throws kUnresolvedColumn.
std::vector<std::string> ChooseColumns(const ast::ColumnChoice& choice, const Schema& columns);

/// Turns the rows of a flow's source into events. For a snapshot without SEQUENCE BY, `version` is one row with the
/// sequence to use. Otherwise it may be null.
plan::PlanPtr MakeEvents(const ast::Flow& flow, plan::PlanPtr source, const plan::PlanPtr& version, int64_t batch,
                         const plan::BindContext& context);

/// Returns the events of a whole snapshot that differ from the `earlier` ones, and a delete for each key that it lacks.
/// Both plans have the same columns, of which `compared` are those that the snapshot supplies.
plan::PlanPtr EventsOfSnapshot(const ast::Flow& flow, const plan::PlanPtr& snapshot, const plan::PlanPtr& earlier,
                               const plan::PlanPtr& version, const Schema& compared, int64_t batch,
                               const plan::Settings& settings);

/// Returns a plan with one row if an event has a NULL key or sequence. The row names that key, or is "SEQUENCE BY".
plan::PlanPtr FindNullKey(const plan::PlanPtr& events, const std::vector<std::string>& keys);
/// Returns a plan with one row if several events have the same key. The row has that key as text.
plan::PlanPtr FindRepeatedKey(const plan::PlanPtr& events, const std::vector<std::string>& keys);

// Pieces of SQL that this file and change_target.h share.

/// Returns the names of the flow's keys in lower case, sorted and distinct.
std::vector<std::string> KeysOf(const ast::Flow& flow);
/// Returns a condition that two values of a type are the same, NULL included.
std::string SameValueSql(const std::string& left, const std::string& right, const DataType& type);
/// Returns a query for the last event of each key. Of two with one sequence, an upsert comes after a delete, and a
/// later batch after an earlier one.
std::string LastEventsSql(const std::string& events, const std::vector<std::string>& keys);

}  // namespace mlv::view
