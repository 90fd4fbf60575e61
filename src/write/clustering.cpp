#include "write/clustering.h"

#include <algorithm>

#include "base/json.h"
#include "delta/columns.h"
#include "lake/documents.h"

namespace mlv::write {

namespace {

constexpr const char* kClusteringDomain = "delta.clustering";

/// Returns the columns of the table's liquid clustering, each as a path of physical names.
std::vector<std::vector<std::string>> LiquidColumns(const delta::Snapshot& table) {
  const auto domain = table.domains().find(kClusteringDomain);
  if (domain == table.domains().end()) return {};
  return Decode(domain->second.configuration, "the table's list of clustering columns", [](const Json& json) {
    return json.at("clusteringColumns").get<std::vector<std::vector<std::string>>>();
  });
}

void SetLiquidColumns(const std::vector<std::vector<std::string>>& paths, delta::Transaction& transaction) {
  transaction.SetDomain({.domain = kClusteringDomain,
                         .configuration = Dump({{"clusteringColumns", paths}, {"domainName", kClusteringDomain}})});
}

}  // namespace

std::vector<std::string> ClusterColumns(const delta::Snapshot& table) {
  if (!table.domains().contains(kClusteringDomain)) return ClusterColumns(table.metadata());
  const Schema physical = delta::PhysicalSchema(table.metadata());
  std::vector<std::string> columns;
  for (const std::vector<std::string>& path : LiquidColumns(table)) {
    if (const auto index = path.size() == 1 ? FindField(physical, path[0]) : std::nullopt)
      columns.push_back(table.schema()[*index].name);
  }
  return columns;
}

bool IsLiquidClusteredBy(const delta::Snapshot& table, size_t column) {
  const std::string name = delta::PhysicalSchema(table.metadata())[column].name;
  return std::ranges::any_of(LiquidColumns(table), [&](const auto& path) { return !path.empty() && path[0] == name; });
}

void UpdateLiquidClustering(const delta::Snapshot& table, delta::Transaction& transaction) {
  if (!table.domains().contains(kClusteringDomain)) return;
  const delta::Metadata& metadata = transaction.metadata();
  const Schema physical = delta::PhysicalSchema(metadata);
  std::vector<std::vector<std::string>> paths;
  for (const std::string& name : ClusterColumns(metadata))
    paths.push_back({physical[FindField(metadata.schema, name).value()].name});
  SetLiquidColumns(paths, transaction);
}

void RestoreLiquidClustering(const delta::Snapshot& table, const delta::Snapshot& earlier,
                             delta::Transaction& transaction) {
  if (table.domains().contains(kClusteringDomain)) SetLiquidColumns(LiquidColumns(earlier), transaction);
}

std::vector<delta::AddFile> WithoutClusteredFiles(std::vector<delta::AddFile> files) {
  std::erase_if(files, [](const delta::AddFile& file) { return !file.clustering_provider.empty(); });
  return files;
}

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
