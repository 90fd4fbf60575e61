#pragma once

#include <string>

#include "delta/snapshot.h"
#include "lake/object_name.h"

namespace mlv::view {

/// Spark reads a TIMESTAMP partition value that names no zone in the zone of its session. Here a table has the same
/// rows for every reader, so this throws kInvalidTimeZone if Spark would read other instants in `session_zone`, unless
/// the table has a property that settles them.
void RefuseAmbiguousPartitionTimes(const lake::ObjectName& name, const delta::Snapshot& table,
                                   const std::string& session_zone);

}  // namespace mlv::view
