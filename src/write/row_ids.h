#pragma once

#include <string>
#include <vector>

#include "delta/snapshot.h"
#include "plan/plan.h"

namespace mlv::write {

/// Scans some files of a table that keeps row ids (see delta/row_tracking.h). After the table's columns come the two of
/// engine::RowAddress, then the row's id, and then the version that last changed it.
plan::PlanPtr ScanWithRowIds(std::vector<std::string> name, const delta::Snapshot& table,
                             std::vector<delta::AddFile> files);

}  // namespace mlv::write
