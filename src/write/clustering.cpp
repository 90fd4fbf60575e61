#include "write/clustering.h"

#include "base/json.h"
#include "lake/documents.h"

namespace mlv::write {

void StoreClusterColumns(std::span<const std::string> columns, delta::Properties& properties) {
  if (!columns.empty()) properties[kClusterByProperty] = Json(columns).dump();
}

std::vector<std::string> ClusterColumns(const delta::Metadata& metadata) {
  const delta::Properties& properties = metadata.properties;
  std::vector<std::string> columns;
  if (const auto definition = properties.find(lake::kDefinitionProperty); definition != properties.end()) {
    columns = lake::DecodeDefinition(definition->second, "the definition of a view").cluster_by;
  } else if (const auto stored = properties.find(kClusterByProperty); stored != properties.end()) {
    for (const Json& name : Json::parse(stored->second, nullptr, false)) {
      if (name.is_string()) columns.push_back(name.get<std::string>());
    }
  }
  std::erase_if(columns, [&](const std::string& name) { return !FindField(metadata.schema, name); });
  return columns;
}

}  // namespace mlv::write
