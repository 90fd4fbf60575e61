#pragma once

#include <span>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/transaction.h"

// CLUSTER BY, which is the order of the rows that each write adds. It asks nothing of other readers and writers.
// A table with Delta's liquid clustering names its columns in a domain instead. Our files are sorted by those too, and
// are left for its own program to cluster.
namespace mlv::write {

/// Where a table keeps its columns, as a JSON array. A view has them in its definition.
inline constexpr const char* kClusterByProperty = "mlv.clusterBy";

void StoreClusterColumns(std::span<const std::string> columns, delta::Properties& properties);

/// The columns by which a table or a materialized view is clustered, less those that it no longer has.
std::vector<std::string> ClusterColumns(const delta::Metadata& metadata);
/// The same, or those of its liquid clustering that are not fields of structs.
std::vector<std::string> ClusterColumns(const delta::Snapshot& table);

/// Whether the table has liquid clustering by this column or by a field of it.
bool IsLiquidClusteredBy(const delta::Snapshot& table, size_t column);
/// For a transaction that sets the columns of such a table: has its domain name them too.
void UpdateLiquidClustering(const delta::Snapshot& table, delta::Transaction& transaction);

/// Leaves out the files that another program has clustered.
std::vector<delta::AddFile> WithoutClusteredFiles(std::vector<delta::AddFile> files);

}  // namespace mlv::write
