#pragma once

#include <vector>

#include "lake/documents.h"
#include "lake/task.h"
#include "refresh/new_view.h"
#include "schedule/schedule.h"
#include "statements/context.h"

// Turns CREATE statements into the definitions that they declare, without executing them. Errors have positions in the
// context's script.
namespace mlv::statements {

/// Returns the declared definition, without its sources, which binding finds later. A streaming table also gets the
/// `flows` that other statements declared.
lake::Definition DefinitionOf(const Context& context, const ast::CreateLakeView& statement,
                              const std::vector<lake::Flow>& flows = {});
lake::Definition DefinitionOf(const Context& context, const ast::CreateView& statement);

/// Returns the view with its name, comment, properties and `bound.definition`. BindLakeView fills in the rest.
refresh::NewView DeclareLakeView(const Context& context, const ast::CreateLakeView& statement,
                                 const std::vector<lake::Flow>& flows = {});
/// Binds a declared view. Its stored inputs must have been opened, and all the files that it reads must have been
/// ingested.
void BindLakeView(Context& context, const ast::CreateLakeView& statement, refresh::NewView& view);
/// Returns the position at which an error in the view's files is reported.
Position PositionOfFiles(const ast::CreateLakeView& statement);

/// Returns the declared flow. `name` is empty for the flow in a table's own statement.
lake::Flow FlowOf(const Context& context, const std::string& name, const ast::Flow& flow);
/// Resolves the name of the streaming table that a flow adds to.
lake::ObjectName TargetOf(Context& context, const ast::QualifiedName& target);

/// Returns the schedule that a view's SCHEDULE or TRIGGER clause asks for.
schedule::Schedule ScheduleOf(const Context& context, const lake::ObjectName& view, const ast::ScheduleClause& clause);
/// Returns the name of the schedule that a view's clause makes.
std::string NameOfScheduleOf(const lake::ObjectName& view);
/// The label that tells the schedule of a view's clause from one that was made by hand. Its value is the view's name.
inline constexpr const char* kScheduledViewLabel = "mlv.view";

lake::PlainView BindPlainView(Context& context, const ast::CreateView& statement);

Schema FieldsOf(const std::vector<ast::ColumnDefinition>& columns);

/// Binds a task. Besides existing objects, it may read the `others` and the tables that they write.
lake::Task BindTask(Context& context, const ast::CreateTask& statement, std::vector<lake::Task> others);

/// Throws if the type of a table's new column has a NOT NULL field, since the table would not keep that rule.
void RefuseNestedNotNull(const DataType& type);

}  // namespace mlv::statements
