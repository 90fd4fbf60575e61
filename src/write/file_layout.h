#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "lake/settings_file.h"

namespace mlv::write {

/// How the files of a write are arranged.
struct FileLayout {
  lake::Layout kind = lake::Layout::kPlain;
  /// For Direct Lake, the columns by which the table's rows are sorted. If empty, the write may choose them.
  std::vector<std::string> order;
};

/// Returns the layout that the property mlv.layout asks for, if it is set. Throws kInvalidProperty.
std::optional<lake::Layout> DeclaredLayout(const delta::Properties& properties);

/// Returns the layout that a table's files have, unless its property asks for another.
FileLayout LayoutOf(const delta::Snapshot& table);

}  // namespace mlv::write
