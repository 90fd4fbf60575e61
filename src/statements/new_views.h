#pragma once

#include <optional>
#include <vector>

#include "refresh/new_view.h"
#include "statements/context.h"

// What the statements share that define a materialized view or a streaming table anew.
namespace mlv::statements {

/// Shows Fabric's result of CREATE and REFRESH, or throws the error of the run's one view.
void ShowMetrics(const Context& context, lake::Lake& lake, lake::RunResult run);

/// Creates or replaces a bound view, and says what follows from that.
void CreateAndTell(Context& context, const refresh::NewView& view);

/// A pipeline's temporary views must outlive the session, as the tables that read them do. So this stores those that a
/// query reads as private plain views.
void StoreTemporarySources(Context& context, const ast::QueryPtr& query);

/// Stores the schedule of a view's clause, or drops the one that an earlier clause made.
void SetScheduleOfView(const Context& context, const lake::ObjectName& view,
                       const std::optional<ast::ScheduleClause>& clause);

}  // namespace mlv::statements
