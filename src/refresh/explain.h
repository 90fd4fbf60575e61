#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "engine/index/index_cache.h"
#include "lake/fwd.h"
#include "refresh/decide.h"
#include "refresh/mode.h"
#include "write/file_layout.h"

namespace mlv::refresh {

struct IndexOfTable {
  lake::ObjectName table;
  engine::IndexSummary index;
};

/// What `mlv explain` shows about the next refresh of a view.
struct Explanation {
  lake::ObjectName view;
  Decision decision;
  std::vector<source::Change> sources;
  /// Upstream views that are stale themselves; refreshing them first may change the decision.
  std::vector<lake::ObjectName> stale_upstream;
  /// The indexes of the view and its sources that are in this user's cache.
  std::vector<IndexOfTable> indexes;
  /// The layout that new files would get, with the sort order of the view's rows.
  write::FileLayout layout;
  /// The engine's SQL for the view's change, or for its query in a rebuild. Empty unless `with_sql` was set.
  std::string sql;
};

/// Explains what a refresh would do now. It changes nothing in the lake, and reads only rows that sources have
/// rewritten. Throws the errors that Decide and RefuseForbidden would.
Explanation Explain(lake::Lake& lake, const lake::ObjectName& view, Mode mode = Mode::kAutomatic,
                    bool with_sql = false);

/// Returns the JSON that `--format json` and the HTTP API share.
Json ExplanationJson(const Explanation& explanation);

}  // namespace mlv::refresh
