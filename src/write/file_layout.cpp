#include "write/file_layout.h"

#include "engine/file_origin.h"
#include "lake/definition.h"

namespace mlv::write {

std::optional<lake::Layout> DeclaredLayout(const delta::Properties& properties) {
  const auto found = properties.find(lake::kLayoutProperty);
  if (found == properties.end()) return std::nullopt;
  return lake::ParseLayout(found->second, lake::kLayoutProperty);
}

FileLayout LayoutOf(const delta::Snapshot& table) {
  const auto order = engine::FindDirectLakeOrder(table.files(), table.schema());
  const lake::Layout found = order ? lake::Layout::kDirectLake : lake::Layout::kPlain;
  return {.kind = DeclaredLayout(table.metadata().properties).value_or(found),
          .order = order.value_or(std::vector<std::string>())};
}

}  // namespace mlv::write
