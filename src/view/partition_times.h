#pragma once

#include <string>

#include "delta/snapshot.h"
#include "lake/object_name.h"

namespace mlv::view {

/// Spark reads a TIMESTAMP partition value without a zone in its session's zone, whereas here a table has the same rows
/// for every reader. So this throws kInvalidTimeZone if Spark would read other instants in `session_zone`, unless a
/// property of the table names the zone.
void RefuseAmbiguousPartitionTimes(const lake::ObjectName& name, const delta::Snapshot& table,
                                   const std::string& session_zone);

}  // namespace mlv::view
