#pragma once

#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/object.h"

// What an erasure reaches: the table, and the views downstream of it in this lake and in others.
namespace mlv::erase {

/// A table or materialized view from which rows are to be erased.
struct Subject {
  lake::Lake* lake = nullptr;
  lake::ObjectName name;
  /// The name for messages. It includes the lake's location, except in the target's lake.
  std::string title;
  /// Whether the condition applies to its own rows. Otherwise it only has rows derived from those.
  bool is_target = false;
};

/// The prefix in the name of a retired folder that an erasure has begun to delete.
inline constexpr const char* kDeletingPrefix = "erased-";

struct Scope {
  /// The targets and the views downstream, in dependency order. This includes views that read a subject only in the
  /// past, and may still have its rows.
  std::vector<Subject> subjects;
  /// The lakes that may be written to, starting with the target's.
  std::vector<lake::Lake*> lakes;
  /// The folders to delete, each with its description: dropped and pruned tables and views, and the undo data of runs
  /// whose rollback could bring rows back.
  std::vector<std::pair<storage::Place, std::string>> retired;
  /// Descriptions, for people, of what may hold the rows and is beyond reach.
  std::vector<std::string> unreached;
};

/// Finds everything that may hold rows of `target`, in `lake`, in the lakes that it attaches, and in `others`, which
/// are development lakes or lakes that read this one.
Scope FindScope(lake::Lake& lake, const lake::ObjectName& target, const std::vector<lake::Lake*>& others);

/// Identifies a table by its folder, however the path is spelled.
std::string KeyOf(const lake::Object& object);

}  // namespace mlv::erase
