#pragma once

#include "lake/object_name.h"
#include "write/staged_commit.h"

// The columns of a table that have a default, are generated from others, or number its rows; see delta/column_rule.h.
namespace mlv::write {

/// Throws unless each column rule can be computed and fits its column, and each generated column is deterministic.
void CheckColumnRules(const Schema& columns, const plan::Settings& settings, engine::Engine& engine);

/// Whether the column at `index` is generated, or is read by one that is.
bool TakesPartInGeneration(const Schema& columns, size_t index, const plan::Settings& settings);

/// Returns the value that a column gets if a statement gives it none. For a generated or identity column that is NULL,
/// which ComputeColumns replaces.
plan::ExpressionPtr DefaultOf(const Field& column, const plan::Settings& settings);

/// Throws if a statement may not give the column a value in a new row.
void RequireTakesValues(const Field& column);

/// Fills in the computed columns of rows that begin with the table's columns. A generated column is computed where it
/// is NULL, and checked otherwise. With `numbers_rows`, an identity column that is NULL gets a new value, and the
/// caller must call AdvanceIdentities after the write. The result has the types and values that a reader will see.
plan::PlanPtr ComputeColumns(plan::PlanPtr rows, const delta::Metadata& table, const plan::Settings& settings,
                             bool numbers_rows);
void AdvanceIdentities(delta::Transaction& transaction, int64_t rows);

/// Writes new rows, whose columns are matched to the table's by name. Missing columns are filled in by their rules.
engine::WriteResult WriteNewRows(StagedCommit& commit, engine::Query query, const lake::ObjectName& name,
                                 const plan::Settings& settings);

}  // namespace mlv::write
