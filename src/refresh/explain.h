#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "engine/index/index_cache.h"
#include "lake/lake.h"
#include "refresh/decide.h"
#include "refresh/mode.h"
#include "write/file_layout.h"

namespace mlv::refresh {

struct IndexOfTable {
  lake::ObjectName table;
  engine::IndexSummary index;
};

struct Explanation {
  lake::ObjectName view;
  Decision decision;
  std::vector<source::Change> sources;
  /// Upstream views that are stale themselves; refreshing them first may change the decision.
  std::vector<lake::ObjectName> stale_upstream;
  /// The indexes that this user's cache has of the view and its sources.
  std::vector<IndexOfTable> indexes;
  /// That of new files, with the order that the view's rows have.
  write::FileLayout layout;
  /// The engine's SQL for the view's change, or else for its query, if it was asked for.
  std::string sql;
};

/// Changes nothing in the lake, and reads no rows but those that sources have rewritten. Throws what the decision
/// would.
Explanation Explain(lake::Lake& lake, const lake::ObjectName& view, Mode mode = Mode::kAutomatic,
                    bool with_sql = false);

/// The shape that `--format json` and the HTTP API share.
Json ExplanationJson(const Explanation& explanation);

}  // namespace mlv::refresh
