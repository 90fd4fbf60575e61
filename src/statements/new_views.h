#pragma once

#include <optional>
#include <vector>

#include "refresh/new_view.h"
#include "statements/context.h"

// Steps that are shared by the statements which create or redefine a materialized view or a streaming table.
namespace mlv::statements {

/// Shows the result of CREATE or REFRESH as Fabric does, or throws the error of the run's one view.
void ShowMetrics(const Context& context, lake::Lake& lake, lake::RunResult run);

/// Creates or replaces a bound view, and shows the result with any warnings and effects on its dependants.
void CreateAndReport(Context& context, const refresh::NewView& view);

/// Stores the temporary views that a query reads as private plain views. A pipeline's temporary views must outlive the
/// session, as the tables that read them do.
void StoreTemporarySources(Context& context, const ast::QueryPtr& query);

/// Stores the schedule of a view's clause. Without a clause, it drops any schedule that an earlier clause made.
void SetScheduleOfView(const Context& context, const lake::ObjectName& view,
                       const std::optional<ast::ScheduleClause>& clause);

/// Drops the schedule of a view that has just been dropped, and keeps a copy of it with the view for UNDROP.
void SetAsideScheduleOfView(const Context& context, const lake::Object& view);
/// Stores that copy again, for a view that has been brought back. It only warns if it cannot.
void BringBackScheduleOfView(const Context& context, const lake::ObjectName& view);

/// Moves the schedule that a view's clause made, if there is one, to the view's new name.
void RenameScheduleOfView(const Context& context, const lake::ObjectName& from, const lake::ObjectName& to);

}  // namespace mlv::statements
