#pragma once

#include <span>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/transaction.h"

// CLUSTER BY sorts the rows that each write adds, and asks nothing of other readers and writers. A table with Delta's
// liquid clustering names its columns in a metadata domain instead. Our files are sorted by those columns too, and are
// left for the table's own program to cluster.
namespace mlv::write {

/// The property in which a table keeps its CLUSTER BY columns, as a JSON array. A view has them in its definition.
inline constexpr const char* kClusterByProperty = "mlv.clusterBy";

void StoreClusterColumns(std::span<const std::string> columns, delta::Properties& properties);

/// Returns the CLUSTER BY columns of a table or materialized view, without any that it no longer has.
std::vector<std::string> ClusterColumns(const delta::Metadata& metadata);
/// Like the above, but for a table with liquid clustering it returns those columns, except fields of structs.
std::vector<std::string> ClusterColumns(const delta::Snapshot& table);

/// Whether the table has liquid clustering by this column or by a field of it.
bool IsLiquidClusteredBy(const delta::Snapshot& table, size_t column);
/// If the table has liquid clustering, makes its domain name the CLUSTER BY columns that the transaction sets.
void UpdateLiquidClustering(const delta::Snapshot& table, delta::Transaction& transaction);

/// If the table has liquid clustering, gives it the clustering columns of the earlier version that is being restored.
void RestoreLiquidClustering(const delta::Snapshot& table, const delta::Snapshot& earlier,
                             delta::Transaction& transaction);

/// Leaves out the files that another program has clustered.
std::vector<delta::AddFile> WithoutClusteredFiles(std::vector<delta::AddFile> files);

}  // namespace mlv::write
