#pragma once

#include <optional>
#include <vector>

#include "base/json.h"
#include "lake/catalog.h"
#include "lake/record.h"

// Tables, materialized views and folders as OpenLineage's datasets. A plain view is none: lineage passes through it.
namespace mlv::notify {

/// Describes a table or view, with its columns and descriptions if it exists.
Json DatasetJson(lake::Catalog& catalog, const lake::ObjectName& name);

/// The datasets that these sources come down to. `record` gives the versions at which they were read.
Json InputsJson(lake::Catalog& catalog, const std::vector<lake::ObjectName>& sources,
                const std::optional<lake::Record>& record = {});

/// Adds how a refresh judged the view's rules, if it got so far.
void AddAssertions(const lake::Object* view, const lake::ViewResult& result, Json& dataset);
/// Adds the version, the size and the rows written, for a view that is as a completed refresh left it.
void AddMeasures(const lake::Object& view, const lake::ViewResult& result, Json& dataset);
/// Throws what stands in the way of the view's query.
void AddColumnLineage(lake::Catalog& catalog, const lake::Object& view, Json& dataset);

}  // namespace mlv::notify
