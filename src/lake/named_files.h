#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/lake.h"

namespace mlv::lake {

/// A folder under Files/_mlv with a JSON file for each thing of one kind, such as a schedule.
class NamedFiles {
 public:
  NamedFiles(const Lake& lake, std::string_view folder);

  /// Sorted.
  std::vector<std::string> Names() const;
  /// These throw kInvalidName. The state is what a program has done about the definition.
  storage::Place Definition(std::string_view name) const;
  storage::Place State(std::string_view name) const;
  /// False if there is none of that name.
  bool Drop(std::string_view name) const;

 private:
  storage::Place folder_;
};

}  // namespace mlv::lake
