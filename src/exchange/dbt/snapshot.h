#pragma once

#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"

namespace mlv::exchange {

/// A snapshot of dbt as a streaming table of type 2, and a view of it that has dbt's name and columns.
struct SnapshotViews {
  std::string sql;
  /// What the views may do otherwise. Each follows the snapshot's name in a sentence.
  std::vector<std::string> remarks;
};

/// Throws kUnsupported for a strategy of the user's own, kInvalidName or kSyntax.
SnapshotViews ViewsOfSnapshot(const Manifest& manifest, const SortedJson& snapshot);

}  // namespace mlv::exchange
