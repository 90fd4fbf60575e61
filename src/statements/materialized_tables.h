#pragma once

#include "statements/context.h"

// dbt knows only CREATE TABLE ... AS, which it sends at every run. With lake::kMaterializedProperty, that statement
// creates a materialized view, and repeating it refreshes the view. DROP, RENAME and DESCRIBE treat such a view as a
// table.
namespace mlv::statements {

/// Whether the property is set to true. Throws kInvalidProperty if its value is not a boolean.
bool AsksToMaterialize(const delta::Properties& properties);
bool IsMaterializedTable(const lake::Object& object);

/// Runs a CREATE TABLE that has the property, or that replaces a table which has it. For any other, it does nothing and
/// returns false.
bool CreateOrReplaceMaterializedTable(Context& context, const ast::CreateTable& statement);

/// Unless dbt is told that a model is a Delta table, it drops the model before it creates it again. That would cost a
/// rebuild, and leave readers without a table meanwhile. So this postpones such a DROP until the session's next write.
/// Returns whether it did.
bool PostponeDrop(Context& context, const ast::Drop& statement, const lake::Object& object);
/// Ends a postponed DROP. If `next` creates that table again, this runs it as a replacement and returns true. Otherwise
/// it drops the table and returns false.
bool ResolvePostponedDrop(Context& context, const lake::ObjectName& name, const ast::Statement& next);

}  // namespace mlv::statements
