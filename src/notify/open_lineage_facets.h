#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"
#include "delta/actions.h"

// The parts of OpenLineage's events that jobs and datasets have in common.
namespace mlv::notify {

inline constexpr const char* kProducer = "urn:lakeviews:" MLV_VERSION;
inline constexpr const char* kEventSchema = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/";

/// Makes a standard facet. `type` and `version` name its schema, such as "SchemaDatasetFacet" and "1-2-0".
Json Facet(std::string_view type, std::string_view version, const Json& content);
/// Makes a custom run facet, which has no schema in the specification.
Json OwnRunFacet(const Json& content);

/// Adds facets for the documentation, the owner and the tags, where those exist. `holder` is "Job" or "Dataset".
void AddDescriptiveFacets(std::string_view holder, const std::string& comment, const delta::Properties& properties,
                          Json& facets);

}  // namespace mlv::notify
