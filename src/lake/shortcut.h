#pragma once

#include <string>
#include <string_view>

#include "lake/object.h"

// Names for Delta tables that are kept elsewhere. A shortcut is a file where a plain view's would be, so listing and
// finding it cost no request of their own, and nothing that deletes a lake's folders can reach its table.
namespace mlv::lake {

struct Shortcut {
  /// An absolute path, a URL, or a path in the lake that starts with Files/ or Tables/.
  std::string location;
  std::string comment;
};

std::string EncodeShortcut(const Shortcut& shortcut);

/// The table as it is now. Throws unless the location is valid and has a Delta table.
ObjectPtr OpenShortcut(Lake& lake, const ObjectName& name, const Shortcut& shortcut);
/// From the content of its file in the lake at `root`; null if that is no shortcut's. A table that cannot be read is a
/// fault of the object.
ObjectPtr ReadShortcut(Lake& lake, const storage::Place& root, const ObjectName& name, std::string_view bytes);

}  // namespace mlv::lake
