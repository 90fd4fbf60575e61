#pragma once

#include <optional>
#include <set>

#include "lake/view_binding.h"
#include "plan/plan.h"

// Some of the rows that made a view's last refresh fail. They are kept apart from the view, which may not exist.
namespace mlv::lake {

struct FailedRows {
  /// Those that the view was to have.
  Schema columns;
  /// Their columns are the StoredRejectColumns.
  plan::PlanPtr rows;
};

/// Each of the `samples` has rows as ExplainRejection gives them.
void StoreFailure(Lake& lake, engine::Engine& engine, const ObjectName& view, const BoundView& attempt,
                  const std::vector<plan::PlanPtr>& samples, int64_t clock_micros);
std::optional<FailedRows> ReadFailure(Lake& lake, const ObjectName& view);
/// Whether the view is sensitive now, or any view that the failed attempt read. That may have had another query.
bool IsFailureSensitive(Catalog& catalog, const ObjectName& view);
void ForgetFailure(const Lake& lake, const ObjectName& view);
/// The views that have a sample, at the price of a few requests in all.
std::set<ObjectName> ListFailures(const Lake& lake);
void MoveFailure(const Lake& lake, const ObjectName& from, const ObjectName& to);

storage::Place FailuresOfSchema(const Lake& lake, const std::string& schema);

}  // namespace mlv::lake
