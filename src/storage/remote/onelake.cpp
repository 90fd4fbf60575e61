#include "storage/remote/onelake.h"

#include <algorithm>

#include "base/text.h"

namespace mlv::storage {

void RespellKeys(const std::string& prefix, std::vector<ObjectInfo>& objects) {
  const auto depth = std::ranges::count(prefix, '/');
  for (ObjectInfo& object : objects) {
    const std::vector<std::string_view> parts = Split(object.key, '/');
    // The folder itself may be among them.
    const bool is_child = std::ssize(parts) > depth;
    object.key = is_child ? prefix + std::string(parts.back()) : prefix.substr(0, prefix.size() - 1);
  }
}

void HideVirtualFolder(const std::string& prefix, std::vector<ObjectInfo>& objects) {
  // The parts of ITEM/Tables/SCHEMA/TABLE/. Such a folder is a table's even when its log is gone.
  constexpr size_t kPartsOfTableInSchema = 5;
  const std::vector<std::string_view> parts = Split(prefix, '/');
  if (parts.size() < 2 || !EqualsIgnoreCase(parts[1], "Tables")) return;
  if (parts.size() != kPartsOfTableInSchema &&
      std::ranges::count(objects, prefix + "_delta_log", &ObjectInfo::key) == 0)
    return;
  std::erase_if(objects,
                [&](const ObjectInfo& object) { return object.is_folder && object.key == prefix + "metadata"; });
}

}  // namespace mlv::storage
