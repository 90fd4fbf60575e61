#pragma once

#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"

namespace mlv::exchange {

/// A dbt snapshot as a streaming table with SCD type 2, and a plain view over it that has dbt's name and columns.
struct SnapshotViews {
  std::string sql;
  /// Warnings of what the views do differently. Each continues a sentence that starts with the snapshot's name.
  std::vector<std::string> remarks;
};

/// Throws kUnsupported for a custom strategy or an uncompiled snapshot, and may throw kInvalidName or kSyntax.
SnapshotViews ViewsOfSnapshot(const Manifest& manifest, const SortedJson& snapshot);

}  // namespace mlv::exchange
