#pragma once

#include "lake/object_name.h"
#include "write/staged_commit.h"

// The columns of a table that have a default, are generated from others, or number its rows; see delta/column_rule.h.
namespace mlv::write {

/// Throws unless each rule can be computed, always gives a generated column the same value, and fits its column.
void CheckColumnRules(const Schema& columns, const plan::Settings& settings, engine::Engine& engine);

/// What a column gets where a statement gives it nothing. For a generated or identity column that is NULL, which
/// ComputeColumns replaces.
plan::ExpressionPtr DefaultOf(const Field& column, const plan::Settings& settings);

/// Throws if a statement may not give the column a value in a new row.
void RequireTakesValues(const Field& column);

/// The rows begin with the table's columns. Where a generated one is NULL it is computed, and otherwise it is checked.
/// With `numbers_rows`, an identity column that is NULL gets a new value, and AdvanceIdentities must follow the write.
plan::PlanPtr ComputeColumns(plan::PlanPtr rows, const Schema& columns, const plan::Settings& settings,
                             bool numbers_rows);
void AdvanceIdentities(delta::Transaction& transaction, int64_t rows);

/// Writes new rows, whose columns are matched to the table's by name. The rules give those that they lack.
engine::WriteResult WriteNewRows(StagedCommit& commit, engine::Query query, const lake::ObjectName& name,
                                 const plan::Settings& settings);

}  // namespace mlv::write
