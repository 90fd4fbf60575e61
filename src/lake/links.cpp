#include "lake/links.h"

#include <fmt/format.h>

#include "base/error_code.h"

namespace mlv::lake {

std::optional<storage::Place> FindLink(const storage::Place& folder) {
  const auto is_link = [](const storage::Place& place) {
    return place.IsLink() || place.store().IsShortcut(place.path());
  };
  if (is_link(folder)) return folder;
  const storage::Place parent = folder.Parent();
  return parent.Parent().name() == "Tables" && is_link(parent) ? std::optional(parent) : std::nullopt;
}

void RefuseLink(const storage::Place& folder) {
  const std::optional<storage::Place> link = FindLink(folder);
  if (!link) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = fmt::format("{} is a {}, and nothing is deleted or moved through it", link->path(),
                                      link->IsLocal() ? "symbolic link" : "OneLake shortcut"),
               .hint = fmt::format("Run the statement in the lake that it leads to, or remove only the {}.",
                                   link->IsLocal() ? "link with rm" : "shortcut in Fabric")});
}

}  // namespace mlv::lake
