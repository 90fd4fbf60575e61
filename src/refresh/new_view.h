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
  /// The sources that had to be read before the definition could be bound.
  source::Inputs fetched;
};

/// Reads the files of a new view, which has its name, properties and unbound definition. Returns the rows to bind it
/// over.
plan::TablePtr IngestFirstFiles(lake::Catalog& catalog, NewView& view);

/// Returns a table without rows that has the columns which a new view would get from its files, in place of `old` if
/// that is not null. It writes nothing.
plan::TablePtr SampleFiles(lake::Lake& lake, const lake::Definition& definition, const NewView& view,
                           const lake::ObjectPtr& old);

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
