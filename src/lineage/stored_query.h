#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lake/catalog.h"
#include "plan/plan.h"

// A stored view's query, bound for looking at and not for running.
namespace mlv::lineage {

enum class PlainViews : uint8_t { kAsSources, kInlined };

using SourceNames = std::map<plan::TablePtr, lake::ObjectName>;

struct StoredQuery {
  /// Its tables cannot be scanned, and its columns have the view's names.
  plan::PlanPtr plan;
  /// The checks that drop rows.
  plan::Expressions filters;
  /// The table, view or folder that each of the plan's tables stands for.
  SourceNames sources;
};

/// For a view of either kind. Throws what stands in the way of its query.
StoredQuery BindStoredQuery(lake::Catalog& catalog, const lake::Object& view, PlainViews plain_views);

/// The columns of a table or of a view of either kind.
Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object);

}  // namespace mlv::lineage
