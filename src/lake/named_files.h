#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "storage/place.h"

namespace mlv::lake {

/// A folder under Files/_mlv with a JSON file for each named item of one kind, such as schedules.
class NamedFiles {
 public:
  NamedFiles(const Lake& lake, std::string_view folder);

  /// Lists the names of the items, sorted.
  std::vector<std::string> Names() const;
  /// These two return the file with an item's definition, and the file with what has been done about it so far. They
  /// throw kInvalidName.
  storage::Place Definition(std::string_view name) const;
  storage::Place State(std::string_view name) const;
  /// Deletes an item's files. Returns false if there is no item of that name.
  bool Drop(std::string_view name) const;

 private:
  storage::Place folder_;
};

}  // namespace mlv::lake
