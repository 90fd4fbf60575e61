#pragma once

#include <string>
#include <vector>

#include "lake/catalog.h"

// What an erasure reaches: the table, and the views downstream of it in this lake and in others.
namespace mlv::erase {

struct Subject {
  lake::Lake* lake = nullptr;
  lake::ObjectName name;
  /// Its name, with its lake unless that is the first.
  std::string title;
  /// Whether the condition is about its own rows. Otherwise it only has rows that came of those.
  bool is_target = false;
};

/// Starts the name of a retired folder that an erasure has begun to delete.
inline constexpr const char* kDoomedPrefix = "erased-";

struct Scope {
  /// Also the views that read one of these in the past, and may still have its rows. Each stands after those that it
  /// reads.
  std::vector<Subject> subjects;
  /// The lakes that may be written to, the first one first.
  std::vector<lake::Lake*> lakes;
  /// The folders of dropped and pruned tables and views, and of the runs that could bring rows back.
  std::vector<std::pair<storage::Place, std::string>> retired;
  /// What may hold such rows and is beyond reach, each as a clause for people.
  std::vector<std::string> unreached;
};

/// `others` are development lakes, or lakes that read this one. Those that it attaches are looked at too.
Scope FindScope(lake::Lake& lake, const lake::ObjectName& target, const std::vector<lake::Lake*>& others);

/// The same for every spelling of a table's folder.
std::string KeyOf(const lake::Object& object);

}  // namespace mlv::erase
