#pragma once

#include <string>
#include <string_view>

#include "lake/object.h"

// A shortcut is a name for a Delta table that is kept elsewhere. It is stored where a plain view's file would be, so
// listing and finding it cost no extra request, and nothing that deletes a lake's folders can reach its table.
namespace mlv::lake {

struct Shortcut {
  /// An absolute path, a URL, or a path in the lake that starts with Files/ or Tables/.
  std::string location;
  std::string comment;
};

std::string EncodeShortcut(const Shortcut& shortcut);

/// Reads the newest version of a shortcut's table. Throws unless the location is valid and has a Delta table.
ObjectPtr OpenShortcut(Lake& lake, const ObjectName& name, const Shortcut& shortcut);
/// Makes the object from the content of a shortcut's file in the lake at `root`. Returns null if the content is not a
/// shortcut. If the table cannot be read, the object has a `fault`.
ObjectPtr ReadShortcut(Lake& lake, const storage::Place& root, const ObjectName& name, std::string_view bytes);

}  // namespace mlv::lake
