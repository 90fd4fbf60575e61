#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lake/fwd.h"
#include "lake/object.h"
#include "plan/plan.h"

// Binds a stored view's query for analysis, and not for running.
namespace mlv::lineage {

/// Whether a plain view that the query reads counts as a source, or is replaced by its own query.
enum class PlainViews : uint8_t { kAsSources, kInlined };

using SourceNames = std::map<plan::TablePtr, lake::ObjectName>;

struct StoredQuery {
  /// The query's plan, with the view's column names. Its tables are stand-ins that cannot be scanned.
  plan::PlanPtr plan;
  /// The conditions of the CHECK rules that drop rows.
  plan::Expressions filters;
  /// The table, view or folder that each of the plan's tables stands for.
  SourceNames sources;
};

/// Binds the query of a plain or materialized view. Throws if that is not possible.
StoredQuery BindStoredQuery(lake::Catalog& catalog, const lake::Object& view, PlainViews plain_views);

/// Returns the columns of a table, a plain view or a materialized view.
Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object);

}  // namespace mlv::lineage
