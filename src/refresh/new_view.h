#pragma once

#include <string>
#include <vector>

#include "refresh/refresh_plan.h"
#include "write/publication.h"

namespace mlv::refresh {

/// A definition that is to create a materialized view, or to replace one.
struct NewView {
  lake::ObjectName name;
  view::BoundView bound;
  /// The names as the view's schema spells them.
  std::vector<std::string> partition_columns;
  std::string comment;
  delta::Properties properties;
  /// What it holds, and the sources that had to be read before the definition could be bound.
  source::Inputs fetched;
  /// Why its rows are computed, if that is not simply for being new or replaced.
  std::string reason;
};

// These prepare a view that has its name, properties and unbound definition for binding. The first must come first.

/// Finds what it takes over from `old`, the view that it replaces, which may be null.
void OpenHoldings(lake::Catalog& catalog, NewView& view, const lake::ObjectPtr& old,
                  view::Inheritance inheritance = view::Inheritance::kHistory);
/// Reads the files of which its holdings have no copy.
void IngestFirstFiles(lake::Lake& lake, NewView& view);
/// Gives them copies with only the columns that those files would give. It writes nothing.
void SampleFiles(lake::Lake& lake, NewView& view);

delta::Metadata MetadataOf(const NewView& view);

/// Plans the first refresh of a view that is to be in `folder`, and replaces nothing.
RefreshPlan PlanNewView(lake::Catalog& catalog, const NewView& view, const storage::Place& folder,
                        int64_t clock_micros);
/// Plans the same in place of the view that the catalog has of that name, if any.
RefreshPlan PlanDefinition(lake::Catalog& catalog, const NewView& view, int64_t clock_micros);

/// For a new definition that means what the old one does: stages its text, descriptions and properties, and no rows.
lake::ViewResult StageDescription(const lake::Object& old, const NewView& view, std::string reason,
                                  write::Publication& publication);

}  // namespace mlv::refresh
