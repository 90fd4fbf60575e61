#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "lake/object_name.h"

namespace mlv::write {

/// Direct Lake wants row groups of 1 to 16 million rows. Larger ones cost more memory to write, so a view has the
/// least.
inline constexpr int64_t kViewRowGroupRows = int64_t{1} << 20U;
/// It loads those of 2 to 6 million soonest. Rows are shared evenly among groups of up to so many.
inline constexpr int64_t kDirectLakeRowGroupRows = 4'000'000;

/// The most files, and also the most row groups, that Direct Lake reads of one table on capacities up to F32.
inline constexpr size_t kMostDirectLakeFiles = 1000;

/// A warning for each thing about a new view that keeps Power BI from reading it, with what to do about it.
std::vector<std::string> PowerBiWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

/// Those among them that a later refresh can bring about: too many files or row groups.
std::vector<std::string> SizeWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

}  // namespace mlv::write
