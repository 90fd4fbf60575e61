#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "lake/object_name.h"

namespace mlv::write {

/// The rows in a row group of a view. Direct Lake wants 1 to 16 million, and larger groups take more memory to write.
inline constexpr int64_t kViewRowGroupRows = int64_t{1} << 20U;
/// The most rows in a row group of the Direct Lake layout. Direct Lake loads groups of 2 to 6 million fastest.
inline constexpr int64_t kDirectLakeRowGroupRows = 4'000'000;

/// Returns a warning, with advice, for each thing about a new view that keeps Power BI from reading it.
std::vector<std::string> PowerBiWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

/// Returns only the warnings that a later refresh can cause: too many files or row groups.
std::vector<std::string> SizeWarnings(const lake::ObjectName& view, const delta::Snapshot& table);

}  // namespace mlv::write
