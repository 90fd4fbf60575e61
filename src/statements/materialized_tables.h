#pragma once

#include "statements/context.h"

// dbt knows only CREATE TABLE ... AS, which it sends at every run. With one property, that statement makes a
// materialized view, and the same statement again refreshes it. To DROP, RENAME and DESCRIBE, such a view is a table.
namespace mlv::statements {

/// Throws kInvalidProperty.
bool AsksToMaterialize(const delta::Properties& properties);
bool IsMaterializedTable(const lake::Object& object);

/// Runs a CREATE TABLE that has the property, or that replaces a table which has it. False for any other.
bool CreateOrReplaceMaterializedTable(Context& context, const ast::CreateTable& statement);

/// Unless told that a model is a Delta table, dbt drops it before it creates it again. That would cost a rebuild, and
/// leave readers without a table meanwhile. So this puts off such a DROP until the session's next write, and says so.
bool PostponeDrop(Context& context, const ast::Drop& statement, const lake::Object& object);
/// If `next` creates that table again, this runs it as a replacement and returns true. Otherwise it drops the table.
bool SettlePostponedDrop(Context& context, const lake::ObjectName& name, const ast::Statement& next);

}  // namespace mlv::statements
