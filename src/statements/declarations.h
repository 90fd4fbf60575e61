#pragma once

#include <vector>

#include "lake/documents.h"
#include "lake/task.h"
#include "refresh/new_view.h"
#include "schedule/schedule.h"
#include "statements/context.h"

// What CREATE statements declare, apart from carrying them out. Errors have positions in the context's script.
namespace mlv::statements {

/// Without its sources, which binding finds. A streaming table also gets the `flows` of other statements.
lake::Definition DefinitionOf(const Context& context, const ast::CreateLakeView& statement,
                              const std::vector<lake::Flow>& flows = {});
lake::Definition DefinitionOf(const Context& context, const ast::CreateView& statement);

/// With its name, comment and properties, and of `bound` only the definition.
refresh::NewView DeclareLakeView(const Context& context, const ast::CreateLakeView& statement,
                                 const std::vector<lake::Flow>& flows = {});
/// Fills in the rest. Its holdings must have been opened, and must have a copy of all the files that it reads.
void BindLakeView(Context& context, const ast::CreateLakeView& statement, refresh::NewView& view);
/// What an error in the files of the view points at.
Position PositionOfFiles(const ast::CreateLakeView& statement);

/// `name` is empty for the flow in a table's own statement.
lake::Flow FlowOf(const Context& context, const std::string& name, const ast::Flow& flow);
/// The streaming table that a flow adds to.
lake::ObjectName TargetOf(Context& context, const ast::QualifiedName& target);

/// The schedule that a view's SCHEDULE or TRIGGER clause asks for.
schedule::Schedule ScheduleOf(const Context& context, const lake::ObjectName& view, const ast::ScheduleClause& clause);
/// The name of such a schedule.
std::string NameOfScheduleOf(const lake::ObjectName& view);
/// The label by which it is told from a schedule that was made by hand.
inline constexpr const char* kScheduledViewLabel = "mlv.view";

plan::InlineView InlineViewOf(std::vector<std::string> name, const lake::Definition& view);
lake::PlainView BindPlainView(Context& context, const ast::CreateView& statement);

Schema FieldsOf(const std::vector<ast::ColumnDefinition>& columns);

/// It may read what the `others` are called or write.
lake::Task BindTask(Context& context, const ast::CreateTask& statement, std::vector<lake::Task> others);

}  // namespace mlv::statements
