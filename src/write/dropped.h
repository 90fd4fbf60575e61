#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/calendar.h"
#include "lake/fwd.h"
#include "lake/object.h"

// A dropped table or materialized view is moved to Files/_mlv/dropped/, and kept there for its retention time. The name
// of its folder says all that is not in its log, so there is no list to keep in step with the folders.
namespace mlv::write {

struct DroppedTable {
  /// The table, with the name that it had when it was dropped and the folder where it is kept now.
  lake::ObjectPtr object;
  /// When it was dropped and when it expires, in milliseconds since 1970.
  int64_t dropped_millis = 0;
  int64_t expires_millis = 0;
};

/// How long a table is kept at least while another is made in its place.
inline constexpr int64_t kSetAsideMillis = kMicrosPerDay / kMicrosPerMilli;

/// Returns a new folder for a table that is being dropped, or nothing if both the table's retention time and
/// `least_millis` are zero.
std::optional<storage::Place> FolderForDropped(const lake::Lake& lake, const lake::Object& table, int64_t least_millis);

/// Lists the dropped tables that have not expired, the latest drop first.
std::vector<DroppedTable> ListDropped(lake::Lake& lake);

/// Deletes for good the dropped tables that have expired.
void DeleteExpiredDrops(lake::Lake& lake);

/// The folder that holds all dropped tables.
storage::Place FolderOfDrops(const lake::Lake& lake);

}  // namespace mlv::write
