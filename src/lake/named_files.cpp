#include "lake/named_files.h"

#include <algorithm>

#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::lake {

NamedFiles::NamedFiles(const Lake& lake, std::string_view folder) : folder_(StateFolder(lake.root()).Child(folder)) {}

std::vector<std::string> NamedFiles::Names() const {
  std::vector<std::string> names;
  for (const storage::Entry& entry : folder_.List()) {
    const std::string name = entry.name.substr(0, entry.name.rfind('.'));
    if (entry.name.ends_with(".json") && IsValidNamePart(name)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

storage::Place NamedFiles::Definition(std::string_view name) const {
  return folder_.Child(FoldNamePart(name) + ".json");
}

storage::Place NamedFiles::State(std::string_view name) const { return folder_.Child(FoldNamePart(name) + ".state"); }

bool NamedFiles::Drop(std::string_view name) const {
  if (!Definition(name).Exists()) return false;
  Definition(name).Delete();
  State(name).Delete();
  return true;
}

}  // namespace mlv::lake
