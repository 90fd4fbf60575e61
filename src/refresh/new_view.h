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
  /// The partition columns, spelled as the view's schema spells them.
  std::vector<std::string> partition_columns;
  std::string comment;
  delta::Properties properties;
  /// The view's stored inputs, and the sources that had to be read before the definition could be bound.
  source::Inputs fetched;
  /// Why the view's rows are computed. Empty if that is simply because it is new or replaced.
  std::string reason;
};

// The next three prepare a NewView for binding. It must have its name, properties and unbound definition, and
// OpenStoredInputs must be called first.

/// Finds the stored inputs that the view takes over from `old`, the view that it replaces. `old` may be null.
void OpenStoredInputs(lake::Catalog& catalog, NewView& view, const lake::ObjectPtr& old,
                      view::Inheritance inheritance = view::Inheritance::kHistory);
/// Ingests the folders of which the view has no copy yet.
void IngestFirstFiles(lake::Lake& lake, NewView& view);
/// Like IngestFirstFiles, but only finds the columns that those files would give, and writes nothing.
void SampleFiles(lake::Lake& lake, NewView& view);

delta::Metadata MetadataOf(const NewView& view);

/// Plans the first refresh of a view that will be stored in `folder`, and replaces nothing.
RefreshPlan PlanNewView(lake::Catalog& catalog, const NewView& view, const storage::Place& folder,
                        int64_t clock_micros);
/// Plans the first refresh of a definition, which replaces the catalog's view of that name if there is one.
RefreshPlan PlanDefinition(lake::Catalog& catalog, const NewView& view, int64_t clock_micros);

/// Stages a commit that changes only a view's text, descriptions and properties. It is for a new definition that has
/// the same meaning as the old one, so that the rows stay.
lake::ViewResult StageDescription(const lake::Object& old, const NewView& view, std::string reason,
                                  write::Publication& publication);

}  // namespace mlv::refresh
