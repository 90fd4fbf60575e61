#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "lake/object_name.h"

namespace mlv::write {

/// Direct Lake wants row groups of 1 to 16 million rows. Larger ones cost more memory to write.
inline constexpr int64_t kDirectLakeRowGroupRows = int64_t{1} << 20U;

/// The most files that Direct Lake reads of one table, on capacities up to F32.
inline constexpr size_t kMostDirectLakeFiles = 1000;

/// A warning for each thing about a new view that keeps Power BI from reading it, with what to do about it.
std::vector<std::string> PowerBiWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

/// The one among them that a later refresh can bring about. Empty for a view with few enough files.
std::vector<std::string> FileCountWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

}  // namespace mlv::write
