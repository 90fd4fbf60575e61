#pragma once

#include <span>

#include "lake/catalog.h"

// A view is sensitive if its property mlv.sensitive says so, or if it reads a sensitive view at any depth: through
// plain views, shortcuts and attached lakes too. This is worked out at each use, so that it needs no copying to the
// dependants when the property is set later or in another lake.
namespace mlv::lake {

/// Whether the object's values must stay out of every message, and its rejected rows are not kept.
bool IsSensitive(Catalog& catalog, const Object& object);
/// The same for a table that is known only by a snapshot, in whichever lake it is.
bool IsSensitive(Lake& reader, const delta::SnapshotPtr& table);

/// Whether any of these is sensitive.
bool AnyIsSensitive(Catalog& catalog, std::span<const ObjectName> names);

/// The object's properties, with mlv.sensitive set if it is sensitive through what it reads.
delta::Properties WithInheritedSensitivity(Catalog& catalog, const Object& object);

/// An error that arose on sensitive rows, as it may be shown.
Error WithholdValues(const Error& error);

/// Deletes the rejected rows and the samples of failures that the lake's sensitive views have from before they were so.
void ForgetSensitiveRows(Catalog& catalog);

}  // namespace mlv::lake
