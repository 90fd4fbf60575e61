#pragma once

#include <span>

#include "lake/fwd.h"
#include "lake/object.h"

// A view is sensitive if its property mlv.sensitive says so, or if it reads a sensitive view at any depth: through
// plain views, shortcuts and attached lakes too. This is worked out at each use, so that it needs no copying to the
// dependants when the property is set later or in another lake.
namespace mlv::view {

/// Whether the object's values must stay out of every message, and its rejected rows are not kept.
bool IsSensitive(lake::Catalog& catalog, const lake::Object& object);
/// Whether a table is sensitive, given only its snapshot. It may lie in any lake.
bool IsSensitive(lake::Lake& reader, const delta::SnapshotPtr& table);

/// Whether any of the named objects is sensitive.
bool AnyIsSensitive(lake::Catalog& catalog, std::span<const lake::ObjectName> names);

/// Returns the object's properties, with mlv.sensitive set if it is sensitive through what it reads.
delta::Properties WithInheritedSensitivity(lake::Catalog& catalog, const lake::Object& object);

/// Deletes the rejected rows and failure samples that the lake's views stored before they became sensitive.
void ForgetSensitiveRows(lake::Catalog& catalog);

}  // namespace mlv::view
