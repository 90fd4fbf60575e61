#include "storage/place.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "storage/local_store.h"
#include "storage/remote/object_store.h"
#include "storage/remote/url.h"

namespace mlv::storage {

Place Place::Parse(std::string_view location) {
  if (IsUrl(location)) return OpenUrl(location);
  std::string path = std::filesystem::absolute(location.empty() ? "." : location).lexically_normal();
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return {LocalDisk(), std::move(path)};
}

std::string Place::name() const { return path_.substr(path_.rfind('/') + 1); }

Place Place::Parent() const {
  return {store_, path_.substr(0, std::max<size_t>({path_.rfind('/'), store_->root().size(), 1}))};
}

std::optional<std::string> Place::ReadImmutable() const {
  if (std::optional<std::string> copy = store_->Recall(path_)) return copy;
  std::optional<std::string> bytes = Read();
  if (bytes) store_->Remember(path_, *bytes);
  return bytes;
}

bool Place::IsLink() const {
  if (!IsLocal()) return false;
  const std::vector<Entry> entries = Parent().List(NamesStartingWith(name()));
  return !entries.empty() && entries.front().name == name() && entries.front().is_link;
}

Place Place::Child(std::string_view relative) const {
  return {store_, fmt::format("{}{}{}", path_, path_.ends_with('/') ? "" : "/", relative)};
}

}  // namespace mlv::storage
