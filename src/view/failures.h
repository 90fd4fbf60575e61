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
  /// Their columns are the StoredRejectColumns.
  plan::PlanPtr rows;
};

/// Each of the `samples` has rows as ExplainRejection gives them.
void StoreFailure(lake::Lake& lake, engine::Engine& engine, const lake::ObjectName& view, const BoundView& attempt,
                  const std::vector<plan::PlanPtr>& samples, int64_t clock_micros);
std::optional<FailedRows> ReadFailure(lake::Lake& lake, const lake::ObjectName& view);
/// Whether the view is sensitive now, or any view that the failed attempt read. That may have had another query.
bool IsFailureSensitive(lake::Catalog& catalog, const lake::ObjectName& view);
}  // namespace mlv::view
