#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "lake/object_name.h"
#include "plan/catalog.h"
#include "plan/plan.h"

// Turning a query's columns into those of a table or view.
namespace mlv::lake {

/// Throws kDuplicateColumn if two columns have one name, in any letter case.
void RefuseDuplicateColumns(const Schema& schema);

/// Returns the position of a column. Throws kUnresolvedColumn, naming `owner` and the closest columns.
size_t RequireColumn(const Schema& schema, std::string_view name, std::string_view owner);
/// Returns the names as the schema spells them. Throws for an unknown or repeated name.
std::vector<std::string> RequireColumns(const Schema& schema, std::span<const std::string> names,
                                        std::string_view owner);

/// Returns the schema in which a query's rows are stored: all nullable, with STRING for the type of NULL. Throws for
/// duplicate names.
Schema StorableColumns(const Schema& schema);
/// Casts a plan's columns to `storable`, the result of StorableColumns.
plan::PlanPtr ConvertColumns(plan::PlanPtr plan, const Schema& storable);

/// Matches a plan's columns to a table's by name, and casts them as INSERT does. Columns that the plan lacks are NULL.
plan::PlanPtr MatchColumns(plan::PlanPtr plan, const Schema& table, const ObjectName& name,
                           const plan::Settings& settings);

/// Renames the columns by a plain view's column list, unless that is empty. Throws for duplicate names.
Schema NameColumns(Schema schema, std::span<const std::string> names);
Schema ColumnsOf(const plan::InlineView& view, plan::Catalog& catalog);

}  // namespace mlv::lake
