#pragma once

#include <functional>
#include <vector>

#include "delta/snapshot.h"
#include "statements/context.h"

namespace mlv::statements {

/// Returns a file's values in the table's partition columns.
Row PartitionOf(const delta::Metadata& metadata, const delta::AddFile& file);

/// Returns the files whose partition passes a predicate, which `bind` makes from the partition columns.
std::vector<delta::AddFile> FilesOfPartitions(Context& context, const delta::Snapshot& table,
                                              const std::function<plan::ExpressionPtr(const plan::Columns&)>& bind);

}  // namespace mlv::statements
