#pragma once

#include <optional>
#include <set>

#include "plan/plan.h"
#include "view/binding.h"

// Some of the rows that made a view's last refresh fail. They are kept apart from the view, which may not exist.
namespace mlv::view {

struct FailedRows {
  /// The columns that the view was to have.
  Schema columns;
  /// A scan of the rows, which have the StoredRejectColumns.
  plan::PlanPtr rows;
};

/// Stores the sample of a failed refresh. Each plan in `samples` has the columns that ExplainRejection gives.
void StoreFailure(lake::Lake& lake, engine::Engine& engine, const lake::ObjectName& view, const BoundView& attempt,
                  const std::vector<plan::PlanPtr>& samples, int64_t clock_micros);
std::optional<FailedRows> ReadFailure(lake::Lake& lake, const lake::ObjectName& view);
/// Whether the view is sensitive now, or any view that the failed attempt read. The attempt may have had another query.
bool IsFailureSensitive(lake::Catalog& catalog, const lake::ObjectName& view);
}  // namespace mlv::view
