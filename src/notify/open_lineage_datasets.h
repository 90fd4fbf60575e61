#pragma once

#include <optional>
#include <vector>

#include "base/json.h"
#include "lake/fwd.h"
#include "lake/object.h"
#include "lake/record.h"

// Describes tables, materialized views and folders as OpenLineage datasets. A plain view is not a dataset, and lineage
// passes through it.
namespace mlv::notify {

/// Describes a table or view, with its columns and descriptions if it exists.
Json DatasetJson(lake::Catalog& catalog, const lake::ObjectName& name);

/// Returns the datasets behind `sources`, looking through plain views. `record` gives the versions that were read.
Json InputsJson(lake::Catalog& catalog, const std::vector<lake::ObjectName>& sources,
                const std::optional<lake::Record>& record = {});

/// Adds the outcome of each rule that the refresh got as far as checking. `view` may be null.
void AddAssertions(const lake::Object* view, const lake::ViewResult& result, Json& dataset);
/// Adds the view's version and size, and the rows written. `view` must be as the completed refresh left it.
void AddMeasures(const lake::Object& view, const lake::ViewResult& result, Json& dataset);
/// Adds the lineage of each column. Throws if the view's query cannot be bound.
void AddColumnLineage(lake::Catalog& catalog, const lake::Object& view, Json& dataset);

}  // namespace mlv::notify
