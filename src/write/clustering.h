#pragma once

#include <span>
#include <string>
#include <vector>

#include "delta/actions.h"

// CLUSTER BY, which is the order of the rows that each write adds. It asks nothing of other readers and writers.
namespace mlv::write {

/// Where a table keeps its columns, as a JSON array. A view has them in its definition.
inline constexpr const char* kClusterByProperty = "mlv.clusterBy";

void StoreClusterColumns(std::span<const std::string> columns, delta::Properties& properties);

/// The columns by which a table or a materialized view is clustered, less those that it no longer has.
std::vector<std::string> ClusterColumns(const delta::Metadata& metadata);

}  // namespace mlv::write
