#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/ages.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/object_kind.h"

namespace mlv::refresh {

enum class Freshness : uint8_t {
  kFresh,
  kStale,   // A refresh of it, or of a view upstream, has work to do.
  kBroken,  // It cannot be read, or cannot be refreshed as it stands.
};

/// "fresh", "stale" or "broken".
std::string_view FreshnessName(Freshness freshness);

struct ObjectSummary {
  lake::ObjectName name;
  lake::ObjectKind kind = lake::ObjectKind::kTable;
  /// Set for a materialized view, and for anything that is broken.
  std::optional<Freshness> freshness;
  /// Why it is stale or broken, or else that it is overdue.
  std::string reason;
  int64_t version = 0;
  std::optional<int64_t> rows;  // Empty for a plain view, and where a file has no statistics.
  int64_t files = 0;
  int64_t bytes = 0;
  /// When it was last written, in microseconds since 1970.
  int64_t modified_micros = 0;
  std::string comment;
  /// See Object::NameOfKind.
  std::string_view kind_name;
};

/// Every table and view, and then what is upstream of them in other lakes, by name. Reads logs, and no data.
std::vector<ObjectSummary> ListObjects(lake::Lake& lake);

/// The materialized views that are upstream of `views` and not among them, and that are stale or broken themselves.
std::vector<lake::ObjectName> FindStaleAbove(lake::Catalog& catalog, const std::set<lake::ObjectName>& views);
/// Those of `views`, and of all that is upstream of them, that are older than they may get.
std::vector<lake::SourceAge> FindOverdue(lake::Catalog& catalog, const std::set<lake::ObjectName>& views,
                                         int64_t now_micros);

/// Whether a refresh of the view alone would find nothing to do.
bool IsUpToDate(lake::Catalog& catalog, const lake::ObjectName& view, int64_t now_micros);

}  // namespace mlv::refresh
