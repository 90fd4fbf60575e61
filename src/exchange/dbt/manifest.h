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
  /// Throws kInvalidFile if the file is no manifest, has no compiled model, or has two nodes that would get the same
  /// name in the lake.
  explicit Manifest(const std::string& path);
  Manifest(const Manifest&) = delete;
  Manifest& operator=(const Manifest&) = delete;

  const SortedJson& json() const { return json_; }
  const std::string& adapter() const { return adapter_; }
  /// The enabled nodes, by id.
  const std::map<std::string, const SortedJson*>& nodes() const { return nodes_; }
  /// Returns the node with this id, or JSON's null if there is none.
  const SortedJson& Node(const std::string& id) const;
  /// Whether the run_results.json beside the manifest says that dbt ran with --full-refresh.
  bool is_full_refresh() const { return is_full_refresh_; }

  /// Returns the columns that the node's YAML and dbt's catalog.json list. A column of unknown type has the type of
  /// NULL.
  Schema KnownColumns(const SortedJson& node) const;

  /// Rewrites SQL with Spark's quotes and type names, and with the lake's names for dbt's tables. Throws kUnsupported
  /// or kSyntax.
  std::string Translate(std::string_view sql) const;

 private:
  void ListRelations(const std::string& path);

  SortedJson json_;
  SortedJson catalog_;
  std::string adapter_;
  bool is_full_refresh_ = false;
  std::map<std::string, const SortedJson*> nodes_;
  /// The lake's name for each relation, by its database, schema and name in lower case.
  std::map<std::vector<std::string>, lake::ObjectName> relations_;
};

/// Whether the node is a table or view of the database.
bool IsRelation(const SortedJson& node);
/// Returns the name that a relation gets in the lake. Throws kInvalidName.
lake::ObjectName NameOfRelation(const SortedJson& node);
std::string CompiledSqlOf(const SortedJson& node);
std::vector<std::string> ParentsOf(const SortedJson& node);
/// Names a node for a message, as in "models/orders.sql: the model orders".
std::string DescribeNode(const SortedJson& node);

}  // namespace mlv::exchange
