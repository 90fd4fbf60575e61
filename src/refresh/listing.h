#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/ages.h"
#include "lake/fwd.h"
#include "lake/object_kind.h"

namespace mlv::refresh {

enum class Freshness : uint8_t {
  kFresh,
  kStale,   // A refresh of it, or of a view upstream, has work to do.
  kBroken,  // It cannot be read, or cannot be refreshed as it stands.
};

/// "fresh", "stale" or "broken".
std::string_view FreshnessName(Freshness freshness);

/// One line of the listing of a lake.
struct ObjectSummary {
  lake::ObjectName name;
  lake::ObjectKind kind = lake::ObjectKind::kTable;
  /// Set only for a materialized view, and for any object that is broken.
  std::optional<Freshness> freshness;
  /// Why the object is stale or broken. Otherwise this says if it is overdue.
  std::string reason;
  int64_t version = 0;
  std::optional<int64_t> rows;  // Empty for a plain view, and where a file has no statistics.
  int64_t files = 0;
  int64_t bytes = 0;
  /// When the object was last written, in microseconds since 1970.
  int64_t modified_micros = 0;
  std::string comment;
  /// The kind as users see it. See Object::NameOfKind.
  std::string_view kind_name;
};

/// Lists every table and view, and their upstream objects in other lakes, sorted by name. It reads logs, and no data.
std::vector<ObjectSummary> ListObjects(lake::Lake& lake);

/// Returns the stale or broken materialized views that are upstream of `views` and not among them.
std::vector<lake::ObjectName> FindStaleAbove(lake::Catalog& catalog, const std::set<lake::ObjectName>& views);
/// Returns the objects among `views` and upstream of them that have exceeded their maximum age.
std::vector<lake::SourceAge> FindOverdue(lake::Catalog& catalog, const std::set<lake::ObjectName>& views,
                                         int64_t now_micros);

/// Whether a refresh of the view alone would find nothing to do.
bool IsUpToDate(lake::Catalog& catalog, const lake::ObjectName& view, int64_t now_micros);

}  // namespace mlv::refresh
