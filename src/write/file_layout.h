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
  /// For Direct Lake, the order that was chosen for the table's rows. Without one, the write may choose it.
  std::vector<std::string> order;
};

/// What the property mlv.layout says. Throws kInvalidProperty.
std::optional<lake::Layout> DeclaredLayout(const delta::Properties& properties);

/// The layout that a table's files have, unless its property asks for another.
FileLayout LayoutOf(const delta::Snapshot& table);

}  // namespace mlv::write
