#pragma once

#include <cstdint>
#include <string_view>

#include "lake/object_name.h"

namespace mlv::lake {

enum class ObjectKind : uint8_t {
  kTable,
  kMaterializedView,
  kPlainView,
  kTask,
  kFolder,   // The files that a view reads. Only the graph has such nodes.
  kMissing,  // A name that a view reads, and that the lake does not have.
};

/// Whether a run has work to do on an object of this kind.
inline bool IsStep(ObjectKind kind) { return kind == ObjectKind::kMaterializedView || kind == ObjectKind::kTask; }

/// Returns "table", "materialized view", "view", "task", "folder" or "missing".
std::string_view KindName(ObjectKind kind);
/// Like KindName, but names streaming tables and functions as such, although they are stored as views.
std::string_view NameOfKind(ObjectKind kind, const ObjectName& name, bool is_streaming);

}  // namespace mlv::lake
