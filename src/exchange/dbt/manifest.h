#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/json.h"
#include "lake/object_name.h"

namespace mlv::exchange {

/// dbt's manifest.json. Its nodes are models, tests, seeds, snapshots and sources, each with an id such as
/// "model.shop.orders".
class Manifest {
 public:
  /// Throws kInvalidFile, also if no model is compiled or two nodes would have one name in the lake.
  explicit Manifest(const std::string& path);
  Manifest(const Manifest&) = delete;
  Manifest& operator=(const Manifest&) = delete;

  const SortedJson& json() const { return json_; }
  const std::string& adapter() const { return adapter_; }
  /// By id. Those that are enabled.
  const std::map<std::string, const SortedJson*>& nodes() const { return nodes_; }
  /// Null for an unknown id.
  const SortedJson& Node(const std::string& id) const;
  /// Whether the run_results.json beside it says that dbt ran with --full-refresh.
  bool is_full_refresh() const { return is_full_refresh_; }

  /// As the node's YAML and the catalog.json beside the manifest tell. An unknown type is that of NULL.
  Schema KnownColumns(const SortedJson& node) const;

  /// With Spark's quotes and spellings, and with the lake's names for dbt's tables. Throws kUnsupported or kSyntax.
  std::string Translate(std::string_view sql) const;

 private:
  void ListRelations(const std::string& path);

  SortedJson json_;
  SortedJson catalog_;
  std::string adapter_;
  bool is_full_refresh_ = false;
  std::map<std::string, const SortedJson*> nodes_;
  /// By database, schema and name, in lower case.
  std::map<std::vector<std::string>, lake::ObjectName> relations_;
};

/// Whether the node is a table or view of the database.
bool IsRelation(const SortedJson& node);
/// Throws kInvalidName.
lake::ObjectName NameOfRelation(const SortedJson& node);
std::string CompiledSqlOf(const SortedJson& node);
std::vector<std::string> ParentsOf(const SortedJson& node);
/// "models/orders.sql: the model orders".
std::string DescribeNode(const SortedJson& node);

}  // namespace mlv::exchange
